package datatype

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFFVECTOR( 3,\r\n\t2,\u00a0- 4,\r\n Mpi_Double, )\r\n\r\n":   "vector(3, 2, -4, MPI_DOUBLE)",
		"Struct([1,1,],[+010,08,],[lb,FLOAT32,],)":                       "struct([1, 1], [10, 8], [MPI_LB, float32])",
		"darray(2,1,[4,4],[Cyclic,NONE],[2,Default],[2,1],Fortran,byte)": "darray(2, 1, [4, 4], [cyclic, none], [2, default], [2, 1], fortran, byte)",
		`BASIC("a \"b\"\n\xff",4,2,)`:                                    `basic("a \"b\"\n\xff", 4, 2)`,
		`basic("x",4,2,Float,)`:                                          `basic("x", 4, 2, float)`,
		`basic("int32", 4, 4, int)`:                                      "int32",
		`basic("INT32", 4, 4, int)`:                                      `basic("INT32", 4, 4, int)`,
		`basic("int32", 4, 4)`:                                           `basic("int32", 4, 4)`,
		"value_index(MPI_FLOAT, MPI_INT)":                                "MPI_FLOAT_INT",
		"value_index(float32, uint8)":                                    "value_index(float32, uint8)",
		"hvector(0x10, 0X1f, -0xA0, byte)":                               "hvector(16, 31, -160, byte)",
		"# a \"row\r\ndup(#)\rbyte # of one\n)#":                         "dup(byte)",
		`basic("#1", 1, 1) # the first`:                                  `basic("#1", 1, 1)`,
		"darray(1, 0, [3], [none], [-1], [1], c, byte)":                  "darray(1, 0, [3], [none], [-1], [1], c, byte)",
		"MPI_LONG_LONG":                                                  "MPI_LONG_LONG_INT",
	} {
		assert.Equal(t, want, parsed(t, text).String())
	}
	assert.Same(t, Float64, parsed(t, " Float64\n"))

	_, homogeneous := parsed(t, `struct([1, 1], [0, 1], [basic("x", 1, 1), basic("x", 1, 1)])`).Basic()
	assert.True(t, homogeneous)
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "line 1, column 1: syntax error: expected a predefined type or a constructor, found the end of the text",
		"\uFEFFflaot64":                `line 1, column 1: syntax error: expected a predefined type or a constructor, found "flaot64"; did you mean float64?`,
		"named()":                      `line 1, column 1: syntax error: expected a predefined type or a constructor, found "named"`,
		"byte byte":                    `line 1, column 6: syntax error: expected the end of the text, found "byte"`,
		"contiguous(0x, byte)":         `line 1, column 12: syntax error: expected a whole number, found "0x"`,
		"# only\ndup( # byte)":         `line 2, column 13: syntax error: expected a predefined type or a constructor, found the end of the text`,
		"dup":                          `line 1, column 4: syntax error: expected "(", found the end of the text`,
		"dup(byte,,)":                  `line 1, column 10: syntax error: expected ")", found ","`,
		"vector(1,\r\n  2 3, byte)":    `line 2, column 5: syntax error: expected ",", found "3"`,
		"contiguous(0x1g, byte)":       `line 1, column 12: syntax error: expected a whole number, found "0x1g"`,
		"indexed([1 2], [0], byte)":    `line 1, column 12: syntax error: expected "," or "]", found "2"`,
		"indexed([,], [], byte)":       `line 1, column 10: syntax error: expected a whole number, found ","`,
		"subarray([1],[1],[0],f,byte)": `line 1, column 22: syntax error: expected one of c, fortran, found "f"`,
		"basic(x, 1, 1)":               `line 1, column 7: syntax error: expected a name in double quotes, found "x"`,
		`basic("x`:                     "line 1, column 9: syntax error: literal not terminated",
		"dup(\xff)":                    "line 1, column 5: syntax error: invalid UTF-8 encoding",
		"struct([1], [0], [])":         "line 1, column 18: invalid argument: this list has length 0, the one before it 1",
		"dup(\n contiguous(-1, byte))": "line 2, column 2: invalid argument: contiguous: count is -1, must not be negative",
	} {
		_, err := Parse(text)
		var parseErr *ParseError
		assert.ErrorAs(t, err, &parseErr, text)
		assert.EqualError(t, err, want)
		if strings.Contains(want, "syntax error") {
			assert.ErrorIs(t, err, ErrSyntax)
		}
	}
}

func TestNotationRoundTrip(t *testing.T) {
	for seed := range uint64(trials(2000)) {
		g := newTypeMaker(seed, seed%2 == 0)
		inner := g.make(3)
		typ := Must(Struct(Field{1, 0, inner}, Field{0, 0, inner}))
		text, err := Format(typ)
		require.NoError(t, err)
		back := parsed(t, text)
		require.Equal(t, factsOf(typ), factsOf(back), text)
		again, err := Format(back)
		require.NoError(t, err)
		require.Equal(t, text, again)
		require.Error(t, errOf(Parse(text[:g.IntN(len(text))])), text)
	}
}

func TestStringCutsBetweenCharacters(t *testing.T) {
	for pad := range 3 {
		b := Must(NewBasic(strings.Repeat("x", pad)+strings.Repeat("€", 80), 1, 1))
		s := concat(b, b, b, b, b).String()
		assert.True(t, utf8.ValidString(s))
		assert.True(t, strings.HasSuffix(s, "€..."), s)
	}
}

func TestParseSuggestsNames(t *testing.T) {
	for word, want := range map[string]string{
		"double": "float64", "Float": "float32 (as in C) or float64 (as in NumPy)", "f4": "float32", "bf16": "bfloat16",
		"half": "float16", "fp32": "float32", "f64": "float64", "u2": "uint16", "i32": "int32", "c16": "complex128",
		"i8": "int64 (as in NumPy) or int8", "uint32_t": "uint32", "long": "MPI_LONG", "real8": "MPI_REAL8",
		"MPI_Type_create_hvector": "hvector", "IndexedBlock": "indexed_block", "contigous": "contiguous",
		"MPI_DOUBEL": "MPI_DOUBLE", "subaray": "subarray", "veiw": "view", "int33": "int32",
	} {
		_, err := Parse("dup(" + word + ")")
		assert.ErrorIs(t, err, ErrSyntax)
		assert.ErrorContains(t, err, `found "`+word+`"; did you mean `+want+"?")
	}
	for _, word := range []string{"matrix", "b", "12", "f3", strings.Repeat("x", 1<<20)} {
		assert.NotContains(t, errOf(Parse(word)).Error(), "did you mean")
	}
}
