//go:build unix || windows

package main

// These tests hold the command to its rule: by default, it neither damages nor
// misreads a file.

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// assertRefused checks that a command failed with a message, wrote nothing, and
// left the named file with its content.
func assertRefused(t *testing.T, name, message string, r result, content string) {
	t.Helper()
	assert.Equal(t, result{1, "", r.err}, r)
	assert.Contains(t, r.err, message)
	assert.Equal(t, content, contents(t, name))
}

func assertBothRefuse(t *testing.T, content, message string, args ...string) {
	t.Helper()
	name := tempFile(t, content)
	for _, command := range []string{"pack", "unpack"} {
		assertRefused(t, name, message, ddt("ABCD", append([]string{command}, append(args, name)...)...), content)
	}
}

func TestTypeStartsAtTheDataOfANpyFile(t *testing.T) {
	for _, flags := range [][]string{nil, {"-origin=128"}} {
		name := tempFile(t, npy("'|u1'", "(4,)", "abcd"))
		assert.Equal(t, result{0, "ac", ""}, ddt("", append([]string{"pack", "vector(2, 1, 2, uint8)", name}, flags...)...))
		assert.Equal(t, result{}, ddt("AB", append([]string{"unpack", "-count=2", "byte", name}, flags...)...))
		assert.Equal(t, npy("'|u1'", "(4,)", "ABcd"), contents(t, name))
	}
	assert.Equal(t, result{0, "ab", ""}, ddt("", "pack", "-origin=268", "-count=2", "uint8", tempFile(t, model)))
}

func TestHeadersAreNotData(t *testing.T) {
	letters := npy("'|u1'", "(4,)", "abcd")
	assertBothRefuse(t, model, `TYPE would start at byte 0, which is in a header or inside an array; array "layer.0.weight" starts at byte 256`, "-count=4", "byte")
	assertBothRefuse(t, npz(t, letters), `array "x" starts at byte 163`, "-count=4", "byte")
	assertBothRefuse(t, npz(t, letters), "from byte 0 to 5", "-origin=163", "hindexed([3, 1], [0, 4], byte)")
	assertBothRefuse(t, letters, "from byte -4 to 0", "hindexed([4], [-4], byte)")
	assertBothRefuse(t, letters, "-raw takes the file as plain bytes", "-origin=0", "-count=4", "byte")
	assertBothRefuse(t, letters[:130], "is cut short", "byte")
	assertBothRefuse(t, npy("'|O'", "(4,)", "abcd"), "Python objects", "byte")
	assertBothRefuse(t, safetensors("{}", ""), "only a header", "byte")

	archive := npz(t, letters)
	name := tempFile(t, archive)
	assertRefused(t, name, "checksums", ddt("ABCD", "unpack", "x", name), archive)
	assertRefused(t, name, "checksums", ddt("ABCD", "unpack", "-origin=163", "-count=4", "byte", name), archive)
}

func TestHeaderDecides(t *testing.T) {
	matrices := matrixFiles(1, 2, 3, 4, 5, 6)
	const shapes = "in fortran order, but the array has shape [2 3] of int16 in c order"
	for notation, want := range map[string]string{
		"contiguous(2, float16)":  "the type has float16 where the array has int16",
		"int32":                   "the type has int32 where the array has int16",
		"hvector(2, 1, 3, int16)": "where the array has byte 1 of int16",
		"subarray([3, 2], [2, 1], [0, 0], c, int16)":               "shape [3 2] of int16 in c order, but the array has shape [2 3]",
		"subarray([2, 3], [2, 1], [0, 0], fortran, int16)":         shapes,
		"view([3, 2], c, [0], [], int16)":                          "shape [3 2] of int16 in c order, but the array has shape [2 3]",
		"dup(VIEW ( [2,\n0x3], # ]\n Fortran, [:, 0], [], int16))": shapes,
	} {
		assertBothRefuse(t, matrices[0], want, "-origin=128", notation)
	}
	assertBothRefuse(t, matrices[0], "-origin is 130, but the header says that the data starts at byte 128", "-origin=130", "-count=2", "int16")
	assertBothRefuse(t, model, `the type has uint16 where array "layer.0.weight" has int16`, "-origin=256", "-count=2", "uint16")

	for i, content := range matrices {
		name, notation := tempFile(t, content), "view([2, 3], "+[]string{"c", "fortran"}[i%2]+", [:, 1], [], int16)"
		assert.Equal(t, result{0, native(2, 5), ""}, ddt("", "pack", "-origin=128", notation, name))
		assert.Equal(t, result{}, ddt(native(7, 8), "unpack", "-origin=128", notation, name))
		assert.Equal(t, matrixFiles(1, 7, 3, 4, 8, 6)[i], contents(t, name))
	}
}

func TestRawTakesAnyFileAsBytes(t *testing.T) {
	for _, content := range []string{npy("'>i2'", "(9,)", "cut short"), model, npz(t, model)} {
		name := tempFile(t, content)
		assert.Equal(t, result{0, content[:4], ""}, ddt("", "pack", "-raw", "int32", name))
		assert.Equal(t, result{}, ddt("ABCD", "unpack", "-raw", "-origin=1", "int32", name))
		assert.Equal(t, content[:1]+"ABCD"+content[5:], contents(t, name))
	}
}

func TestByteNamedTwice(t *testing.T) {
	const letters = "adgjbehkcfilm"
	name := tempFile(t, letters)
	assertRefused(t, name, "more than once", ddt("ABCDEFGHIJKLMNO", "unpack", "-count=5", column, name), letters)
	assertRefused(t, name, "more than once", ddt("A", "unpack", "-count=5", "-range=:1", column, name), letters)
	assertRefused(t, name, "RECV names the byte at displacement 0 more than once", ddt("", "match", "byte", "hvector(2, 1, 0, byte)"), letters)
	assert.Equal(t, result{0, "abcdefghijklbcm", ""}, ddt("", "pack", "-count=5", column, name))
}

// inputFile returns a regular file that has been read up to offset.
func inputFile(t *testing.T, content string, offset int64) *os.File {
	f, err := os.Open(tempFile(t, content))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	_, err = f.Seek(offset, io.SeekStart)
	require.NoError(t, err)
	return f
}

func TestRegularInputOfTheWrongLength(t *testing.T) {
	dots, letters := strings.Repeat(".", 100), strings.Repeat("x", 101)
	name := tempFile(t, dots)
	unpack := func(input *os.File, flags ...string) result {
		return ddtFrom(input, append([]string{"unpack", "-count=100", "byte", name}, flags...)...)
	}
	assertRefused(t, name, "the input has 101 bytes of data, but the stream has 100", unpack(inputFile(t, letters, 0)), dots)
	assertRefused(t, name, "the input has 99 bytes of data, but the stream has 100", unpack(inputFile(t, letters, 2)), dots)
	assertRefused(t, name, "too short: 0 of 100", unpack(inputFile(t, "", 0)), dots)

	assert.Contains(t, unpack(inputFile(t, "abc", 0), "-range=0:").err, "resume with -range 3:")
	assert.Equal(t, "abc"+dots[3:], contents(t, name))
	assert.Equal(t, result{}, unpack(inputFile(t, letters, 1)))
	assert.Equal(t, letters[1:], contents(t, name))

	matrix := matrixFiles(1, 2, 3, 4, 5, 6)[0]
	name = tempFile(t, matrix)
	assertRefused(t, name, "the input has 5 bytes", ddtFrom(inputFile(t, npy("'<i2'", "(3,)", "aabbc"), 0), "unpack", "[0]", name), matrix)
	assert.Equal(t, result{}, ddtFrom(inputFile(t, matrix, 0), "unpack", "[::-1]", name))
	assert.Equal(t, matrixFiles(4, 5, 6, 1, 2, 3)[0], contents(t, name))
}

func TestResumingWithTheWholeInput(t *testing.T) {
	name := tempFile(t, "ab....")
	assertRefused(t, name, "tail -c +3", ddtFrom(inputFile(t, "abcdef", 0), "unpack", "-count=6", "-range=2:", "byte", name), "ab....")
}

func TestNpyInputForAType(t *testing.T) {
	files, block := matrixFiles(1, 2, 3, 4, 5, 6), npy("'"+hostMark+"i2'", "(2, 2)", native(7, 8, 9, 10))
	name := tempFile(t, files[1])
	assertRefused(t, name, "Fortran order", ddt(block, "unpack", "subarray([2, 3], [2, 2], [0, 0], fortran, int16)", name), files[1])
	assert.Equal(t, result{}, ddt(block, "unpack", "view([2, 3], fortran, [:, :2], [], int16)", name))
	assert.Equal(t, matrixFiles(7, 8, 3, 9, 10, 6)[1], contents(t, name))
	assertRefused(t, name, "TYPE selects shape [3, 2]", ddt(files[0], "unpack", "view([2, 3], fortran, [], [1, 0], int16)", name), contents(t, name))

	dots := strings.Repeat(".", len(block))
	name = tempFile(t, dots)
	assertRefused(t, name, "the input is a .npy file", ddt(block, "unpack", "-count=68", "int16", name), dots)
	for _, args := range [][]string{{"-raw", "-count=68", "int16"}, {"-count=136", "byte"}} {
		name = tempFile(t, dots)
		assert.Equal(t, result{}, ddt(block, append(append([]string{"unpack"}, args...), name)...))
		assert.Equal(t, block, contents(t, name))
	}
}

func TestAnEmptyRangeHasNoNpyHeader(t *testing.T) {
	assert.Equal(t, result{}, ddt("", "pack", "-npy", "-range=:0", "[:]", tempFile(t, matrixFiles(1, 2, 3, 4, 5, 6)[0])))
}
