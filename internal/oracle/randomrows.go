package oracle

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// Vocabularies for [RandomRows]. Earlier words are drawn more often.
var (
	// English has stop words, families with one stem, near spellings, capitals, accents
	// and an over-long word.
	English = strings.Fields(`lake the data of lakes run tarn running Lake a table late runs index tables
		lane is cake take universe university universal stream streams streaming red fox ran rod bred
		café cafe cafe` + "\u0301" + ` naïve willing being will e-mail 42 420 x y colour color colours
		happy happily happiness THIS thistle ΟΔΟΣ οδος straße strasse form from forms formed
		abababab ababab pneumonoultramicroscopicsilicovolcanoconiosis a*b what? 湖泊`)
	// Chinese has words inside words, punctuation and Latin letters.
	Chinese = strings.Fields(`数据 的 湖 ， 数据库 中华人民共和国 人民 搜索 引擎 搜索引擎 。 大学 北京
		北京大学 清华大学 研究 研究生 生命 起源 B超 lake Lakes 2024 长江 大桥 南京市 市长 哈 哈哈`)
)

// Shape describes random rows.
type Shape struct {
	Fields    []string
	Words     []string
	Separator string // between words
	MaxWords  int    // in a value; most have far fewer
}

// RandomRows makes a row for each id. A field is sometimes missing, empty or repeated,
// and some rows are copies, so that scores tie.
func RandomRows(random *rand.Rand, ids []int64, shape Shape) []Row {
	rows := make([]Row, len(ids))
	for i, id := range ids {
		rows[i].ID = id
		if i > 0 && random.IntN(10) == 0 {
			rows[i].Values = rows[random.IntN(i)].Values
		}
		for rows[i].Values == nil {
			for _, field := range shape.Fields {
				for range pick(random, 0, 1, 1, 1, 1, 1, 2, 3) {
					rows[i].Values = append(rows[i].Values, Value{field, shape.text(random)})
				}
			}
		}
	}
	return rows
}

func (s Shape) text(random *rand.Rand) string {
	words := make([]string, skewed(random, s.MaxWords+1))
	for i := range words {
		words[i] = s.Words[skewed(random, len(s.Words))]
	}
	return strings.Join(words, s.Separator)
}

// skewed returns a number below n, small ones far more often.
func skewed(random *rand.Rand, n int) int {
	return int(float64(n) * math.Pow(random.Float64(), 2.5))
}

func pick[T any](random *rand.Rand, choices ...T) T {
	return choices[random.IntN(len(choices))]
}

// IDLayouts names the ways in which [RandomIDs] can number rows.
var IDLayouts = []string{"contiguous", "offset", "null gaps", "thinning", "very sparse", "across 2^32", "up to the largest", "shuffled"}

// RandomIDs returns n different row ids in one of the [IDLayouts].
func RandomIDs(random *rand.Rand, layout string, n int) []int64 {
	ids := make([]int64, n)
	next := map[string]int64{"offset": 1_000_003, "across 2^32": 1<<32 - int64(n/2), "up to the largest": math.MaxInt64 - int64(n-1)}[layout]
	for i := range ids {
		switch layout {
		case "null gaps", "shuffled":
			next += pick[int64](random, 0, 0, 0, 0, 0, 1, 1, 70)
		case "thinning": // no gaps, but for the last hundredth
			if i > n-n/100 {
				next += random.Int64N(pick[int64](random, 10, 10, 10, 10, 1200))
			}
		case "very sparse":
			next += random.Int64N(1 << random.IntN(44))
		}
		ids[i] = next
		next++
	}
	if layout == "shuffled" {
		random.Shuffle(n, func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	}
	return ids
}

// RandomSet returns some of the ids of x, as a filter or as deletions: none, a few, a
// share from 1% to 99%, a cluster, long runs or all. It may hold ids that x lacks.
func (x *Index) RandomSet(random *rand.Rand) *roaring64.Bitmap {
	set, n := roaring64.New(), len(x.rows)
	add := func(rows []Row, share float64) {
		ids := make([]uint64, 0, int(float64(len(rows))*share))
		for _, row := range rows {
			if random.Float64() < share {
				ids = append(ids, uint64(row.ID))
			}
		}
		set.AddMany(ids)
	}
	switch random.IntN(8) {
	case 0:
		add(x.rows, pick[float64](random, 0, 1))
	case 1:
		add(x.rows, 5/float64(n+1))
	case 2, 3, 4:
		add(x.rows, pick(random, 0.01, 0.1, 0.5, 0.99))
	case 5:
		start := random.IntN(n + 1)
		add(x.rows[start:min(n, start+1+n/20)], 0.7)
	default:
		for run := range slices.Chunk(x.rows, 1+n/(2+random.IntN(40))) {
			add(run, pick(random, 0, 0, 1, 0.999))
		}
		set.RunOptimize()
	}
	if random.IntN(3) == 0 {
		set.AddMany([]uint64{uint64(n), 1<<32 + uint64(random.IntN(n+1)), math.MaxUint64})
	}
	return set
}
