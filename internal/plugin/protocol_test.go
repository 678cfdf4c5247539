package plugin

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func message(fields ...string) *bytes.Buffer {
	text := strings.Join(fields, "\x00") + "\x00"
	return bytes.NewBuffer(append(binary.NativeEndian.AppendUint64(nil, uint64(len(text))), text...))
}

func TestArgumentsFollowTheVersion(t *testing.T) {
	got, err := Arguments(message(sourceID(), "-stats", "--"))
	if diff := cmp.Diff([]string{"-stats", "--"}, got); err != nil || diff != "" {
		t.Errorf("error %v, arguments (-want +got):\n%s", err, diff)
	}
	if _, err := Arguments(message("other", "-stats", "--")); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Errorf("a plugin of another version gives the error %v", err)
	}
}
