package layout

import (
	"slices"

	"github.com/ddt/ddt/datatype"
)

// A tensor is a dense array, to be packed as NumPy's a.transpose(axes).
type tensor struct {
	name        string
	element     int // bytes
	shape, axes []int
}

// Tensors returns permutations from machine learning, imaging and FFTs, and
// random ones of every rank. The extra ones have about 200 MB.
func Tensors() []Layout {
	var all []Layout
	for _, t := range []tensor{
		{"nchw_to_nhwc", 4, []int{8, 64, 56, 56}, []int{0, 2, 3, 1}},
		{"nhwc_to_nchw", 2, []int{8, 28, 28, 96}, []int{0, 3, 1, 2}},
		{"split_heads", 2, []int{4, 512, 12, 64}, []int{0, 2, 1, 3}},
		{"keys_transposed", 2, []int{4, 512, 12, 64}, []int{0, 2, 3, 1}},
		{"oihw_to_hwio", 4, []int{256, 128, 3, 3}, []int{2, 3, 1, 0}},
		{"image_patches", 1, []int{14, 16, 14, 16, 3}, []int{0, 2, 1, 3, 4}},
		{"pixel_shuffle", 4, []int{16, 2, 2, 90, 120}, []int{0, 3, 1, 4, 2}},
		{"fft_pencils", 16, []int{96, 96, 96}, []int{2, 0, 1}},
		{"c_to_fortran", 8, []int{150, 170, 190}, []int{2, 1, 0}},
		{"small_cube", 4, []int{40, 40, 40}, []int{2, 1, 0}},
		{"small_rank3_2B", 2, []int{69, 51, 55}, []int{2, 1, 0}},
		{"small_rank3_8B", 8, []int{47, 18, 50}, []int{1, 0, 2}},
		{"small_rank4_2B", 2, []int{21, 19, 32, 19}, []int{3, 2, 1, 0}},
		{"small_rank4_4B", 4, []int{23, 12, 10, 31}, []int{2, 1, 3, 0}},
		{"small_rank5_2B", 2, []int{18, 8, 11, 11, 10}, []int{4, 0, 2, 1, 3}},
		{"small_rank5_8B", 8, []int{6, 4, 12, 14, 12}, []int{1, 3, 0, 2, 4}},
		{"small_rank6_1B", 1, []int{14, 7, 8, 8, 12, 4}, []int{4, 2, 5, 1, 0, 3}},
		{"small_rank6_8B", 8, []int{6, 8, 5, 7, 9, 3}, []int{2, 4, 1, 0, 3, 5}},
		{"large_rank3_2B", 2, []int{234, 513, 230}, []int{2, 1, 0}},
		{"large_rank3_4B", 4, []int{163, 347, 251}, []int{2, 1, 0}},
		{"large_rank4_1B", 1, []int{75, 91, 60, 122}, []int{1, 3, 2, 0}},
		{"large_rank4_8B", 8, []int{33, 60, 51, 44}, []int{0, 2, 1, 3}},
		{"large_rank5_2B", 2, []int{35, 19, 35, 29, 42}, []int{4, 2, 0, 3, 1}},
		{"large_rank5_4B", 4, []int{33, 37, 23, 22, 15}, []int{4, 3, 2, 1, 0}},
		{"large_rank6_2B", 2, []int{15, 25, 17, 14, 27, 12}, []int{5, 3, 2, 1, 4, 0}},
		{"large_rank6_4B", 4, []int{15, 19, 20, 7, 16, 20}, []int{3, 5, 0, 2, 1, 4}},
	} {
		all = append(all, t.layout(false))
	}
	for _, t := range []tensor{
		{"huge_rank2_4B", 4, []int{7001, 7190}, []int{1, 0}},
		{"huge_rank3_1B", 1, []int{587, 601, 563}, []int{2, 1, 0}},
		{"huge_rank3_8B", 8, []int{293, 311, 277}, []int{2, 0, 1}},
		{"huge_rank4_2B", 2, []int{90, 111, 97, 104}, []int{3, 0, 2, 1}},
		{"huge_rank4_4B", 4, []int{81, 93, 75, 90}, []int{2, 1, 0, 3}},
		{"huge_rank5_4B", 4, []int{45, 29, 27, 44, 32}, []int{4, 3, 2, 1, 0}},
		{"huge_rank6_4B", 4, []int{30, 15, 33, 14, 15, 16}, []int{5, 2, 0, 4, 1, 3}},
	} {
		all = append(all, t.layout(true))
	}
	return all
}

// LargeTensors returns permutations of 30 to 200 MB, of ranks 2 to 6 and with
// elements of 1 to 8 bytes.
func LargeTensors() []Layout {
	all := slices.DeleteFunc(Tensors(), func(l Layout) bool { return l.Type().Size() < 30e6 })
	for _, t := range []tensor{
		{"large_rank2_1B", 1, []int{7001, 7190}, []int{1, 0}},
		{"large_rank2_4B", 4, []int{2048, 4096}, []int{1, 0}},
		{"large_rank2_8B", 8, []int{2500, 2700}, []int{1, 0}},
		{"large_rank6_1B", 1, []int{21, 18, 17, 19, 23, 20}, []int{4, 2, 5, 1, 0, 3}},
		{"large_rank6_8B", 8, []int{12, 15, 13, 14, 11, 16}, []int{2, 4, 1, 0, 3, 5}},
		{"large_nchw_to_nhwc", 4, []int{16, 64, 112, 112}, []int{0, 2, 3, 1}},
	} {
		all = append(all, t.layout(true))
	}
	return all
}

func (t tensor) layout(extra bool) Layout {
	elements := map[int]*datatype.Type{1: datatype.Uint8, 2: datatype.Int16, 4: datatype.Float32, 8: datatype.Float64, 16: datatype.Complex128}
	return Layout{Name: t.name, Count: 1, Extra: extra, Type: func() *datatype.Type {
		return must(datatype.Array(t.shape, datatype.RowMajor, elements[t.element]).Permute(t.axes...).Type())
	}}
}

// Planes returns pixels of so many float32 channels, to be packed plane by plane.
func Planes(channels, pixels int) Layout {
	return Layout{Name: "planes", Count: channels, Type: columns(pixels, channels, datatype.Float32)}
}
