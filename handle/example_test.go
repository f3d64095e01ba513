package handle_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/handle"
)

func ExampleTable() {
	const world handle.Handle = 1
	comms, err := handle.NewTable("world", "self")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(comms.Lookup(world))

	row, _ := comms.Add("row")
	if err := comms.Remove(row); err != nil {
		log.Fatal(err)
	}
	column, _ := comms.Add("column") // the same slot, a new generation
	fmt.Println(row, column, comms.Live())
	_, err = comms.Lookup(row)
	fmt.Println(err)
	// Output:
	// world <nil>
	// 1024#1 1024#2 1
	// invalid handle: 1024#1
}
