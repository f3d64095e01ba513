package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// Frames of interleaved channels are often shorter than a tile, as with three
// coordinates or six audio channels. A tile can still transpose them, if it hangs over
// into the next frame. It then copies some elements twice, each time to the right place.
// The last frames have too few after them, and are copied without tiles.
//
//	interleaved   a0 b0 c0 a1 b1 c1 a2 b2 c2 ...     planes   a0 a1 a2 a3 ...
//	tile line 0   [---------]                                 b0 b1 b2 b3 ...
//	tile line 1            [---------]                        c0 c1 c2 c3 ...
//	                                           a fourth plane a1 a2 a3 a4 ...

// copyOverhanging copies the sorted nest x, whose axis near is innermost in the source, if
// it is a transpose between such frames and planes. It then overwrites x and reports true.
func (p pass) copyOverhanging(dst, src unsafe.Pointer, x *nest.Nest, near int) bool {
	tile, _ := kernel.TileOf(p.Tier, minTile, x.Size)
	channels, frames, framesAt := x.Axes()[0], x.Axes()[near], near
	if channels.Dst != x.Size || frames.Src != x.Size || min(channels.Count, frames.Count) >= tile.Side {
		return false
	}
	// From here on, Dst is the interleaved side of channels and frames.
	interleaves := channels.Count < frames.Count
	if !interleaves {
		channels, frames, framesAt = frames.Mirrored(), channels.Mirrored(), 0
	}
	if frames.Dst != channels.Count*x.Size || !overhangPays(p.Machine, channels.Count, frames.Count, tile.Side, x.Bytes()) {
		return false
	}
	var planes [minTile]int
	for i := range tile.Side {
		planes[i] = i%channels.Count*channels.Src + i/channels.Count*x.Size
	}
	frame := x.Remove(framesAt)
	outer := *x
	outer.Remove(max(near-framesAt-1, 0)) // the channels
	tiled := frames.Count - (tile.Side-1)/channels.Count
	for o, more := (nest.Odometer{}), true; more; more = o.Next(outer.Axes()) {
		for i, n := 0, 0; i < tiled; i += n {
			n = share(tiled-i, limit.Moves/2)
			dst, src := ptr.Add(dst, x.Dst+o.Dst+i*frame.Dst), ptr.Add(src, x.Src+o.Src+i*frame.Src)
			if interleaves {
				g := nest.Grid{Items: nest.Dim{Count: tile.Side, Dst: x.Size, SrcList: &planes[0]}, Rows: nest.Dim{Count: n, Dst: frame.Dst, Src: x.Size}}
				kernel.TilesByItem(tile, dst, src, x.Size, &g, 0, 0)
			} else {
				g := nest.Grid{Items: nest.Dim{Count: n, Dst: x.Size, Src: frame.Src}, Rows: nest.Dim{Count: tile.Side, DstList: &planes[0], Src: x.Size}}
				kernel.Tiles(tile, dst, src, x.Size, &g)
			}
		}
	}
	x.Dst, x.Src, frame.Count = x.Dst+tiled*frame.Dst, x.Src+tiled*frame.Src, frame.Count-tiled
	x.Wrap(frame)
	x.Sort()
	p.copyInOrder(dst, src, x)
	return true
}
