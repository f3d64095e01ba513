package main

import (
	"errors"
	"flag"
	"fmt"

	"github.com/ddt/ddt/datatype"
)

const matchHelp = `Say whether a message of type SEND may be received as type RECV, or name the first
element that differs. As in MPI, RECV may have room for more than is sent. The
exit status is 0 only if they match, and RECV names no byte twice.

Example:
  ddt match -recv-count 12 'vector(4, 3, 5, MPI_DOUBLE)' float64
`

func match(c console, args []string) error {
	flags := flag.NewFlagSet("match", flag.ContinueOnError)
	sendCount, recvCount := 1, 1
	numberFlag(flags, &sendCount, "send-count", 0, "`N` copies of SEND are sent (default 1)")
	numberFlag(flags, &recvCount, "recv-count", 0, "there is room for `N` copies of RECV (default 1)")
	external32 := flags.Bool("external32", false, "compare elements by their forms in external32, where MPI_LONG is an int32")
	operands, err := parseArgs(c, flags, matchHelp, args, "SEND", "RECV")
	if err != nil {
		return err
	}
	send, err := readType("SEND", operands[0])
	if err != nil {
		return err
	}
	recv, err := readType("RECV", operands[1])
	if err != nil {
		return err
	}

	compare, packSize := datatype.Match, (*datatype.Type).PackSize
	if *external32 {
		compare, packSize = datatype.External32.Match, datatype.External32.PackSize
	}
	if err := compare(send, sendCount, recv, recvCount); err != nil {
		if e := new(datatype.MismatchError); errors.As(err, &e) {
			return fmt.Errorf("%w\nthat is %s of SEND, and %s of RECV", err, locate(send, e.Element), locate(recv, e.Element))
		}
		return err
	}
	sent, sentErr := packSize(send, sendCount)
	room, roomErr := packSize(recv, recvCount)
	if err := errors.Join(sentErr, roomErr); err != nil {
		return err
	}
	if err := refuseOverlap("RECV", recv, recvCount); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.out, "match: %d bytes are sent, and there is room for %d\n", sent, room)
	return err
}

// locate says where an element of a message lies among the copies of t.
func locate(t *datatype.Type, element int) string {
	return fmt.Sprintf("element %d in copy %d", element%t.Elements(), element/t.Elements())
}
