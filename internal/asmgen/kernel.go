package main

// emitKernel emits the functions of package kernel, which declares them in asm_amd64.go.
func emitKernel() {
	for _, t := range []tier{avx2, avx512} {
		for _, a := range addressings {
			blocks(t, a)
		}
		streamBlocks(t)
		ragged(t)
		shuffle(t)
	}
	moves("moves", false)
	moves("movesBack", true)
	maskedMoves("masked", false)
	maskedMoves("maskedBack", true)
	for _, width := range []int{16, 32, 64} {
		tiles(width)
	}
	indexOffsets()
	prefetch()
	fence()
}
