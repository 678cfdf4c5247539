package diag

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRendering(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for want, err := range map[string]*Error{
		"f: error: empty": {File: "f", Message: "empty"},
		"f:2:5: error: no 1\n\té bad\n\t  ^~~\nnote: try":                               At("f", "one\r\n\té bad\r\n", 9, 3, "no %d", 1).WithNote("try"),
		"f:1:2: error: e\na\ufffd[2J\n ^":                                               At("f", "a\x1b[2J", 1, 1, "e"),
		"f:1:1001: error: e\n..." + long[:160] + "!\n" + strings.Repeat(" ", 163) + "^": At("f", long+"!", 1000, 9, "e"),
	} {
		if diff := cmp.Diff(want, err.Error()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}
