package tokenize

import "testing"

func TestEveryLanguageStemsAndStops(t *testing.T) {
	cases := []analysisCase{
		{name: "arabic", text: "في المكتبات", want: "0:في 1:مكتب"},
		{name: "danish", text: "og søerne", want: "1:soern"},
		{name: "dutch", text: "de mogelijkheden", want: "1:mogelijk"},
		{name: "english", text: "the universities", want: "1:univers"},
		{name: "finnish", text: "ja järvissä", want: "1:jarv"},
		{name: "french", text: "les montagnes", want: "1:montagn"},
		{name: "german", text: "und Häusern", want: "1:haus"},
		{name: "greek", text: "και λίμνες", want: "0:κα 1:λιμν"},
		{name: "hungarian", text: "és könyvekben", want: "1:konyv"},
		{name: "italian", text: "le montagne", want: "1:montagn"},
		{name: "norwegian", text: "og fjellene", want: "1:fjell"},
		{name: "portuguese", text: "as montanhas", want: "1:montanh"},
		{name: "romanian", text: "și lacurile", want: "0:si 1:lacur"},
		{name: "russian", text: "и озёрами", want: "1:озёр"},
		{name: "spanish", text: "las canciones", want: "1:cancion"},
		{name: "swedish", text: "och sjöarna", want: "1:sjoarn"},
		{name: "tamil", text: "ஒரு மரங்கள்", want: "0:ஒரு 1:மரங்"},
		{name: "turkish", text: "ve kitaplarımız", want: "0:ve 1:kitap"},
	}
	for i := range cases {
		cases[i].options = "tokenizer=whitespace language=" + cases[i].name
	}
	runAnalysisCases(t, cases)
}

func TestLanguageCodes(t *testing.T) {
	for code, want := range map[string]string{
		"en": "", "fr": "french", "de": "german", "it": "italian", "pt": "portuguese", "ru": "russian", "ES": "spanish",
	} {
		if got := mustParse(t, optionMap("language="+code)).Map()["language"]; got != want {
			t.Errorf("%s: got %s, want %s", code, got, want)
		}
	}
}

func TestStemmersKeepCaseAndSpaces(t *testing.T) {
	runAnalysisCases(t, []analysisCase{
		{"swedish", "tokenizer=raw stem=true lower-case=false language=swedish", " Bilarna", "0: Bil"},
		{"norwegian", "lower-case=false language=norwegian", "Fjellene", "0:Fjell"},
	})
}
