//go:build !linux

package program

import "os/exec"

// confine leaves the program in rwc's process group, where an interrupt from the terminal reaches it.
func confine(*exec.Cmd) {}
