package analysis

import "unicode"

// Analysis follows Unicode 17.0, as Paimon's native engine does, while Go 1.26's tables are those of
// 15.0. These are the additions, from the Unicode Character Database.

var recentWordRunes = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0363, Hi: 0x036F, Stride: 1}, {Lo: 0x088F, Hi: 0x088F, Stride: 1}, {Lo: 0x0897, Hi: 0x0897, Stride: 1},
		{Lo: 0x0C5C, Hi: 0x0C5C, Stride: 1}, {Lo: 0x0CDC, Hi: 0x0CDC, Stride: 1}, {Lo: 0x1C89, Hi: 0x1C8A, Stride: 1},
		{Lo: 0x1DD3, Hi: 0x1DE6, Stride: 1}, {Lo: 0xA7CB, Hi: 0xA7CF, Stride: 1}, {Lo: 0xA7D2, Hi: 0xA7D2, Stride: 1},
		{Lo: 0xA7D4, Hi: 0xA7D4, Stride: 1}, {Lo: 0xA7DA, Hi: 0xA7DC, Stride: 1}, {Lo: 0xA7F1, Hi: 0xA7F1, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x105C0, Hi: 0x105F3, Stride: 1}, {Lo: 0x10940, Hi: 0x10959, Stride: 1}, {Lo: 0x10D40, Hi: 0x10D65, Stride: 1},
		{Lo: 0x10D69, Hi: 0x10D69, Stride: 1}, {Lo: 0x10D6F, Hi: 0x10D85, Stride: 1}, {Lo: 0x10EC2, Hi: 0x10EC7, Stride: 1},
		{Lo: 0x10EFA, Hi: 0x10EFC, Stride: 1}, {Lo: 0x11380, Hi: 0x11389, Stride: 1}, {Lo: 0x1138B, Hi: 0x1138B, Stride: 1},
		{Lo: 0x1138E, Hi: 0x1138E, Stride: 1}, {Lo: 0x11390, Hi: 0x113B5, Stride: 1}, {Lo: 0x113B7, Hi: 0x113C0, Stride: 1},
		{Lo: 0x113C2, Hi: 0x113C2, Stride: 1}, {Lo: 0x113C5, Hi: 0x113C5, Stride: 1}, {Lo: 0x113C7, Hi: 0x113CA, Stride: 1},
		{Lo: 0x113CC, Hi: 0x113CD, Stride: 1}, {Lo: 0x113D1, Hi: 0x113D1, Stride: 1}, {Lo: 0x113D3, Hi: 0x113D3, Stride: 1},
		{Lo: 0x116D0, Hi: 0x116E3, Stride: 1}, {Lo: 0x11B60, Hi: 0x11B67, Stride: 1}, {Lo: 0x11BC0, Hi: 0x11BE0, Stride: 1},
		{Lo: 0x11BF0, Hi: 0x11BF9, Stride: 1}, {Lo: 0x11DB0, Hi: 0x11DDB, Stride: 1}, {Lo: 0x11DE0, Hi: 0x11DE9, Stride: 1},
		{Lo: 0x13460, Hi: 0x143FA, Stride: 1}, {Lo: 0x16100, Hi: 0x1612E, Stride: 1}, {Lo: 0x16130, Hi: 0x16139, Stride: 1},
		{Lo: 0x16D40, Hi: 0x16D6C, Stride: 1}, {Lo: 0x16D70, Hi: 0x16D79, Stride: 1}, {Lo: 0x16EA0, Hi: 0x16EB8, Stride: 1},
		{Lo: 0x16EBB, Hi: 0x16ED3, Stride: 1}, {Lo: 0x16FF2, Hi: 0x16FF6, Stride: 1}, {Lo: 0x187F8, Hi: 0x187FF, Stride: 1},
		{Lo: 0x18CFF, Hi: 0x18CFF, Stride: 1}, {Lo: 0x18D09, Hi: 0x18D1E, Stride: 1}, {Lo: 0x18D80, Hi: 0x18DF2, Stride: 1},
		{Lo: 0x1CCF0, Hi: 0x1CCF9, Stride: 1}, {Lo: 0x1E5D0, Hi: 0x1E5ED, Stride: 1}, {Lo: 0x1E5F0, Hi: 0x1E5FA, Stride: 1},
		{Lo: 0x1E6C0, Hi: 0x1E6DE, Stride: 1}, {Lo: 0x1E6E0, Hi: 0x1E6F5, Stride: 1}, {Lo: 0x1E6FE, Hi: 0x1E6FF, Stride: 1},
		{Lo: 0x2B73A, Hi: 0x2B73F, Stride: 1}, {Lo: 0x2CEA2, Hi: 0x2CEAD, Stride: 1}, {Lo: 0x2EBF0, Hi: 0x2EE5D, Stride: 1},
		{Lo: 0x323B0, Hi: 0x33479, Stride: 1},
	},
}

// recentCapitals are ranges in ascending order, each with the lower case of its first letter.
var recentCapitals = [...]struct{ first, last, lower rune }{
	{0x1C89, 0x1C89, 0x1C8A}, {0xA7CB, 0xA7CB, 0x0264}, {0xA7CC, 0xA7CC, 0xA7CD}, {0xA7CE, 0xA7CE, 0xA7CF},
	{0xA7D2, 0xA7D2, 0xA7D3}, {0xA7D4, 0xA7D4, 0xA7D5}, {0xA7DA, 0xA7DA, 0xA7DB}, {0xA7DC, 0xA7DC, 0x019B},
	{0x10D50, 0x10D65, 0x10D70}, {0x16EA0, 0x16EB8, 0x16EBB},
}
