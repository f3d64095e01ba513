//go:build unix || windows

package main

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPackSlices(t *testing.T) {
	for _, content := range append(matrixFiles(1, 2, 3, 4, 5, 6), model, npz(t, matrixFiles(1, 2, 3, 4, 5, 6)[3])) {
		name, array := tempFile(t, content), map[byte]string{model[0]: "layer.0.weight", 'P': "x"}[content[0]]
		for line, want := range map[string]string{
			"[...]":               native(1, 2, 3, 4, 5, 6),
			"[:,-1]":              native(3, 6),
			"[1,1]":               native(5),
			"[:,5:]":              "",
			"[::-1,1:] -axes 1,0": native(5, 2, 6, 3),
			"[:] -range 3:8":      native(1, 2, 3, 4, 5, 6)[3:8],
			"[0] -external32":     "\x00\x01\x00\x02\x00\x03",
			"[:,1:] -npy":         npy("'"+hostMark+"i2'", "(2, 2)", native(2, 3, 5, 6)),
			"[0] -npy -range :2":  npy("'"+hostMark+"i2'", "(3,)", native(1)),
			"[0] -npy -range 2:":  native(2, 3),
		} {
			assert.Equal(t, result{0, want, ""}, ddt("", append([]string{"pack"}, append(strings.Fields(array+line), name)...)...), line)
		}
	}
	assert.Equal(t, result{0, "abcd", ""}, ddt("", "pack", "layer.0.bias", tempFile(t, model)))
}

func TestUnpackSlices(t *testing.T) {
	inputs := append(matrixFiles(11, 12, 13, 14, 15, 16), native(11, 12, 13, 14, 15, 16))
	for i, content := range matrixFiles(1, 2, 3, 4, 5, 6) {
		for _, input := range inputs {
			name := tempFile(t, content)
			assert.Equal(t, result{}, ddt(input, "unpack", "[::-1]", name))
			assert.Equal(t, matrixFiles(14, 15, 16, 11, 12, 13)[i], contents(t, name))
		}
	}
	name := tempFile(t, model)
	assert.Equal(t, result{}, ddt(npy("'>i2'", "(2,)", "\x00\x07\x00\x08"), "unpack", "layer.0.weight[:, 1]", name))
	assert.Equal(t, model[:256]+int16s(binary.LittleEndian, 1, 7, 3, 4, 8, 6)+"abcd", contents(t, name))
}

func TestNpyInputIsChecked(t *testing.T) {
	content := matrixFiles(1, 2, 3, 4, 5, 6)[0]
	name := tempFile(t, content)
	for _, c := range []struct{ what, input, want string }{
		{"[0]", npy("'<u2'", "(3,)", "aabbcc"), "the input is uint16 of shape [3], but the slice is int16 of shape [3]"},
		{"[:]", npy("'<i2'", "(3, 2)", "aabbccddeeff"), "the input is int16 of shape [3, 2], but the slice is int16 of shape [2, 3]"},
		{"[0]", npy("'<i2'", "(3,)", "")[:100], "the input: "},
		{"[0]", npy("'|O'", "(3,)", "aabbcc"), "Python objects"},
		{"contiguous(3, int16)", npy("'<f2'", "(3,)", "aabbcc"), "is not the 3 elements of TYPE"},
		{"contiguous(6, int16)", matrixFiles(0, 0, 0, 0, 0, 0)[1], "needs a SLICE"},
	} {
		assertRefused(t, name, c.want, ddt(c.input, "unpack", c.what, name), content)
	}
	assert.Equal(t, result{}, ddt(npy("'>i2'", "(2,)", "\x00\x07\x00\x08"), "unpack", "vector(2, 1, 3, int16)", name))
	assert.Equal(t, matrixFiles(7, 2, 3, 8, 5, 6)[0], contents(t, name))
}

func TestNpyInputResumes(t *testing.T) {
	input, name := matrixFiles(1, 2, 3, 4, 5, 6)[3], tempFile(t, matrixFiles(0, 0, 0, 0, 0, 0)[0])
	r := ddt(input[:128+5], "unpack", "[:]", name)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.err, "give the whole .npy input again, and resume with -range 4:\n")
	assert.Equal(t, result{}, ddt(input, "unpack", "-range=4:8", "[:]", name))
	assert.Equal(t, matrixFiles(1, 2, 0, 4, 5, 0)[0], contents(t, name))
	assert.Equal(t, result{}, ddt(input, "unpack", "-range=8:", "[:]", name))
	assert.Equal(t, matrixFiles(1, 2, 3, 4, 5, 6)[0], contents(t, name))
}

func TestRecordsKeepTheirNamesAndPadding(t *testing.T) {
	record := func(mark string) string { return "[('a', [('b', '|u1'), ('', '|V1')]), ('c', '" + mark + "i2')]" }
	name := tempFile(t, npy(record(">"), "(2,)", "a.\x00\x01b,\x00\x02"))
	reversed := npy(record(hostMark), "(2,)", "b,"+native(2)+"a."+native(1))
	assert.Equal(t, result{0, reversed, ""}, ddt("", "pack", "-npy", "[::-1]", name))
	assert.Equal(t, result{0, "a\x00\x01", ""}, ddt("", "pack", "-external32", "[0]", name))
	assert.Equal(t, result{0, native(1, 2), ""}, ddt("", "pack", "hindexed_block(1, [2, 6], int16)", name))
	assert.Equal(t, result{}, ddt(reversed, "unpack", "[:]", name))
	assert.Equal(t, "b,\x00\x02a.\x00\x01", contents(t, name)[128:])
}

func TestBFloat16IsWidenedForNumPy(t *testing.T) {
	name := tempFile(t, safetensors(`{"w":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]}}`, "\xc0\x3f\x40\xc0"))
	data, err := binary.Append(nil, binary.NativeEndian, []float32{1.5, -3})
	require.NoError(t, err)
	r := ddt("", "pack", "-npy", "w", name)
	assert.Equal(t, result{0, npy("'"+hostMark+"f4'", "(2,)", string(data)), r.err}, r)
	assert.Contains(t, r.err, "warning: NumPy has no bfloat16")
}

func TestMistakesInASlice(t *testing.T) {
	matrix, tensors, archive := tempFile(t, matrixFiles(1, 2, 3, 4, 5, 6)[0]), tempFile(t, model), tempFile(t, npz(t, npy("'|u1'", "()", "a")))
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{1, `no array is named "layer.0.wieght"; did you mean "layer.0.weight"?`, []string{"layer.0.wieght[0]", tensors}},
		{1, `did you mean "layer.0.bias"?`, []string{"bias", tensors}},
		{1, "the file holds 2 arrays, so write a name", []string{"[0]", tensors}},
		{1, `has no name, so leave out "a"`, []string{"a[0]", matrix}},
		{1, "index 2 lies outside axis 0, of length 2\nthe array has shape [2, 3]", []string{"[2]", matrix}},
		{1, "the new order names 2", []string{"-axes=1,0", "[0]", matrix}},
		{1, `array "packed" is compressed`, []string{"packed", archive}},
		{1, "a SLICE needs a header", []string{"[0]", "main.go"}},
		{2, `the subscripts "[0": line 1, column 3`, []string{"[0", matrix}},
		{2, `the subscripts "[[0, 1]]"`, []string{"[[0, 1]]", matrix}},
		{2, "-count needs a TYPE", []string{"-count=2", "[0]", matrix}},
		{2, "did you mean int16?", []string{"i2", matrix}},
	} {
		r := ddt("", append([]string{"pack"}, c.args...)...)
		assert.Equal(t, result{c.status, "", r.err}, r, c.args)
		assert.Contains(t, r.err, c.want)
	}
}

func TestNamesThatLookLikeOtherThings(t *testing.T) {
	const entry = `%q:{"dtype":"U8","shape":[2],"data_offsets":[%d,%d]}`
	name := tempFile(t, safetensors(fmt.Sprintf("{"+entry+","+entry+","+entry+"}", "byte", 0, 2, "w[0]", 2, 4, "@f(x) ", 4, 6), "abcdef"))
	for arg, want := range map[string]string{"byte": "ab", "byte [1]": "b", "w[0]": "cd", "w[0][0]": "c", "@f(x) [::-1]": "fe"} {
		assert.Equal(t, result{0, want, ""}, ddt("", "pack", arg, name), arg)
	}
}

func TestInspectArrayFiles(t *testing.T) {
	name := tempFile(t, matrixFiles(1, 2, 3, 4, 5, 6)[3])
	assert.Equal(t, result{0, "name  dtype             shape   order    offset  size\n" +
		`""    int16 big-endian  [2, 3]  fortran  128     12` + "\n", ""}, ddt("", "inspect", name))
	assert.JSONEq(t, `{"arrays": [{"name": "", "dtype": "int16", "shape": [2, 3], "order": "fortran", "big_endian": true, "offset": 128, "size": 12}]}`,
		ddt("", "inspect", "-json", name).out)
	assert.Equal(t, 2, ddt("", "inspect", "-svg", name).status)

	name = tempFile(t, npz(t, npy("'|u1'", "()", "a")))
	assert.Regexp(t, `\nx +uint8 +\[\] +c +163 +1\n.*"packed" is compressed`, ddt("", "inspect", name).out)
	assert.Regexp(t, `"name": "packed",\s+"error": ".*compressed.*"\s+}`, ddt("", "inspect", "-json", name).out)

	assert.Contains(t, ddt("", "inspect", "missing.npy").err, "open missing.npy: ")
	r := ddt("", "inspect", tempFile(t, model[:260]))
	assert.Equal(t, result{1, "", r.err}, r)
	assert.Contains(t, r.err, "is cut short")
}

func TestNamesStayText(t *testing.T) {
	const escaped = `a\u001b[2J\u009b\u007f\u202e\n\t`
	name := tempFile(t, safetensors(`{"`+escaped+`":{"dtype":"U8","shape":[],"data_offsets":[0,1]},"`+
		escaped+`b":{"dtype":"`+escaped+`","shape":[],"data_offsets":[1,2]}}`, "ab"))
	for _, args := range [][]string{{"inspect"}, {"inspect", "-json"}, {"pack", "a"}, {"pack", "[0]"}, {"pack", "byte"}, {"pack", "-origin=256", "int8"}} {
		r := ddt("", append(args, name)...)
		assert.Regexp(t, `^[ -~\n]*\\u202e\\n\\t[ -~\n]*$`, r.out+r.err, args)
	}
}
