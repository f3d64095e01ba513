package arrayfile_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
	"github.com/ddt/ddt/segment"
)

// A remoteFile is the URL of a file that is read by HTTP range requests.
type remoteFile string

func (url remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	request, err := http.NewRequest(http.MethodGet, string(url), nil)
	if err != nil {
		return 0, err
	}
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(p))-1))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode != http.StatusPartialContent {
		return 0, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadFull(response.Body, p)
}

// model returns a safetensors file with one matrix of bfloat16. Each of its
// numbers is its column divided by 8.
func model() []byte {
	const header = `{"layer.0.weight":{"dtype":"BF16","shape":[512,1024],"data_offsets":[0,1048576]}}`
	file := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	for i := range 512 * 1024 {
		file = binary.LittleEndian.AppendUint16(file, uint16(math.Float32bits(float32(i%1024/8))>>16))
	}
	return file
}

// One of four tensor-parallel ranks loads its columns of a weight over HTTP, and
// widens them from bfloat16 to float32 on the way.
func ExampleArray_FileView() {
	content := model()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.ServeContent(w, r, "model.safetensors", time.Time{}, bytes.NewReader(content))
	}))
	defer server.Close()
	const rank, ranks = 1, 4
	file, size := remoteFile(server.URL), int64(len(content)) // a HEAD request gives the size

	arrays := must(arrayfile.List(file, size))
	weight := arrays[slices.IndexFunc(arrays, func(a arrayfile.Array) bool { return a.Name == "layer.0.weight" })]
	rows, columns := weight.Shape[0], weight.Shape[1]/ranks
	view := must(weight.FileView(must(weight.View().Slice(1, rank*columns, (rank+1)*columns, 1).Type())))
	view.Representation = must(view.Representation.Cast(datatype.Float32, datatype.BFloat16))
	shard := make([]float32, rows*columns)
	check(view.Read(must(segment.Of(shard)), file))

	fmt.Println(rows, "×", columns, "from", shard[0], "to", shard[len(shard)-1], "in", requests.Load(), "requests")
	// Output: 512 × 256 from 32 to 63 in 3 requests
}
