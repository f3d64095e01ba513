package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// confine moves this process and the drivers to the first CPU that it may use.
// release gives this process its other CPUs back.
func confine(drivers []int) (release func() error, err error) {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	for cpu := 0; one.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	for _, pid := range append(drivers, os.Getpid()) {
		if err := setAffinity(pid, &one); err != nil {
			return nil, err
		}
	}
	return func() error { return setAffinity(os.Getpid(), &allowed) }, nil
}

// setAffinity applies to every thread of a process. Later threads and children inherit it.
func setAffinity(pid int, cpus *unix.CPUSet) error {
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	if err != nil {
		return err
	}
	for _, thread := range threads {
		id, err := strconv.Atoi(thread.Name())
		if err == nil {
			err = unix.SchedSetaffinity(id, cpus)
		}
		if err != nil && !errors.Is(err, unix.ESRCH) { // the thread may have ended
			return err
		}
	}
	return nil
}
