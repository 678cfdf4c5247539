package program

import (
	"os/exec"
	"syscall"
)

// confine gives the program a process group, since it may be a script around the real one.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error {
		err := cmd.Process.Kill()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails only if the group is empty
		return err
	}
}
