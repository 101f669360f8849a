// Samples the stacks of the program that it is compiled with. records.rs describes what it writes.
// Every name begins with "pansa", so that it meets none of the program's.

package main

import (
	pansafmt "fmt"
	pansaos "os"
	pansaruntime "runtime"
	pansasyscall "syscall"
	pansatime "time"
)

func init() {
	file, err := pansaos.Create(".pansa-profile")
	if err == nil {
		go pansaSample(file)
	}
}

func pansaSample(file *pansaos.File) {
	var stacks [256]pansaruntime.StackRecord
	for {
		pansatime.Sleep(2 * pansatime.Millisecond)
		count, fits := pansaruntime.GoroutineProfile(stacks[:])
		for index := 0; fits && index < count; index++ {
			file.WriteString(pansaRecord(stacks[index].Stack()))
		}
		var usage pansasyscall.Rusage
		pansasyscall.Getrusage(pansasyscall.RUSAGE_SELF, &usage)
		pansafmt.Fprintf(file, "memory %x\n", usage.Maxrss*1024)
	}
}

// It is empty for a goroutine that waits, and for the one that samples.
func pansaRecord(stack []uintptr) string {
	record := "stack"
	frames := pansaruntime.CallersFrames(stack)
	for isFirst := true; ; isFirst = false {
		frame, more := frames.Next()
		if frame.Function == "main.pansaSample" || (isFirst && frame.Function == "runtime.gopark") {
			return ""
		}
		record += pansafmt.Sprintf("\t%s %d %s", frame.Function, frame.Line, frame.File)
		if !more {
			return record + "\n"
		}
	}
}
