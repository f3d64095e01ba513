package main

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func TestRun(t *testing.T) { assert.NoError(t, run()) }

func TestCheckNoticesAWrongValue(t *testing.T) {
	assert.EqualError(t, check([]float32{772830, 7}), "element 1 is 7, want 772831")
}

// get fetches a type from a server of tensor into got.
func get(t *testing.T, got, tensor []float32, notation string) ([]int64, error) {
	conn, stop, err := connect(&server{tensor: tensor})
	require.NoError(t, err)
	defer func() { assert.NoError(t, stop()) }()
	dst, err := segment.Of(got)
	require.NoError(t, err)
	return fetch(context.Background(), conn, dst, datatype.Must(datatype.Parse(notation)))
}

func TestBrokenStreamResumes(t *testing.T) {
	tensor, got, want := make([]float32, 1_400_000), make([]float32, 700_000), make([]float32, 700_000)
	for i := range want {
		tensor[2*i], want[i] = float32(i), float32(i)
	}
	resumed, err := get(t, got, tensor, "vector(700000, 1, 2, float32)")
	require.NoError(t, err)
	assert.Equal(t, want, got)
	require.GreaterOrEqual(t, len(resumed), 2)
	assert.Greater(t, resumed[len(resumed)-1], int64(1<<20))
}

func TestServerRefuses(t *testing.T) {
	for notation, code := range map[string]codes.Code{
		"vector(100000000, 1, 0, float32)": codes.ResourceExhausted,
		"contiguous(2, int32)":             codes.InvalidArgument,
		"float64":                          codes.InvalidArgument,
		"vector(2, 1, 10, float32)":        codes.OutOfRange,
		"vector(2, 1, -1, float32)":        codes.OutOfRange,
	} {
		_, err := get(t, make([]float32, 2), make([]float32, 10), notation)
		assert.Equal(t, code, status.Code(err), "%s: %v", notation, err)
	}

	s := server{tensor: make([]float32, 10)}
	layout, err := datatype.Marshal(datatype.Float32)
	require.NoError(t, err)
	for _, offset := range []int64{-1, 5} {
		_, err = s.open(request{offset, layout})
		assert.Equal(t, codes.OutOfRange, status.Code(err))
	}
	_, err = s.open(request{0, layout[:len(layout)-1]})
	assert.Equal(t, codes.InvalidArgument, status.Code(err))
}

func TestClientNoticesAWrongLength(t *testing.T) {
	_, err := get(t, make([]float32, 3), make([]float32, 10), "contiguous(2, float32)")
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	_, err = get(t, make([]float32, 1), make([]float32, 10), "contiguous(2, float32)")
	assert.ErrorIs(t, err, segment.ErrTruncated)
}

func TestServerRefusesALongEncoding(t *testing.T) {
	for blocks, code := range map[int]codes.Code{maxRequest / 2: codes.OK, maxRequest: codes.ResourceExhausted} {
		list := datatype.Must(datatype.IndexedBlock(1, make([]int, blocks), datatype.Float32)) // a byte for each block
		_, err := get(t, make([]float32, blocks), make([]float32, blocks), notation(t, list))
		assert.Equal(t, code, status.Code(err), "%d blocks: %v", blocks, err)
	}
}

func notation(t *testing.T, typ *datatype.Type) string {
	text, err := datatype.Format(typ)
	require.NoError(t, err)
	return text
}

func TestServerLimitsStreamsOverAllConnections(t *testing.T) {
	s := &server{tensor: []float32{7}}
	var conns [2]*grpc.ClientConn
	for i := range conns {
		conn, stop, err := connect(s)
		require.NoError(t, err)
		defer func() { assert.NoError(t, stop()) }()
		conns[i] = conn
	}
	awaitStreams := func(n int32) {
		require.Eventually(t, func() bool { return s.streams.Load() == n }, time.Minute, time.Millisecond)
	}
	idle, cancel := context.WithCancel(context.Background())
	defer cancel()
	for range maxStreams {
		_, err := conns[0].NewStream(idle, &service.Streams[0], readMethod, grpc.ForceCodec(codec{}))
		require.NoError(t, err)
	}
	awaitStreams(maxStreams)

	got := []float32{0}
	dst, err := segment.Of(got)
	require.NoError(t, err)
	_, err = fetch(context.Background(), conns[1], dst, datatype.Float32)
	assert.Equal(t, codes.ResourceExhausted, status.Code(err))

	cancel()
	awaitStreams(0)
	_, err = fetch(context.Background(), conns[1], dst, datatype.Float32)
	require.NoError(t, err)
	assert.Equal(t, []float32{7}, got)
}
