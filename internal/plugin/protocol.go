package plugin

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"rwc/internal/scratch"
	"rwc/mir"
	"rwc/target"
	"rwc/target/amdgpu/isa"
)

// Conn is rwc's end of the socket to one compiler process.
//
// Every message starts with its size in bytes, as a native int64. The shim sends a greeting, and
// then a head and a body for each function. All but a body are fields that each end in a
// zero byte. rwc answers each function in turn with edits, or with a negative size and the text of an error.
// The shim does not wait for an answer before it sends the next function.
type Conn struct {
	socket io.ReadWriter
	// These serve one function after another, since fresh memory costs more than reading does.
	head, text, reply []byte
}

// Arguments reads the flags and RULES, which the shim sends before its greeting to an rwc that it has started.
// The error is io.EOF if the compiler has ended without code for a GPU.
func Arguments(socket io.ReadWriter) ([]string, error) {
	return (&Conn{socket: socket}).receiveVersioned()
}

// Accept reads the greeting, and returns the GPU that the compiler's flags name.
// The error is io.EOF if the compiler has ended without one.
func Accept(socket io.ReadWriter) (*Conn, target.Spec, error) {
	c := &Conn{socket: socket}
	fields, err := c.receiveVersioned()
	if err != nil {
		return c, target.Spec{}, err
	}
	// Edits name opcodes, registers, subregisters and classes by LLVM's own numbers.
	known := []int{isa.NumOpcodes, isa.NumRegs(), isa.NumSubRegs(), isa.NumClasses - 1}
	if !slices.EqualFunc(fields[:4], known, func(theirs string, ours int) bool { return theirs == strconv.Itoa(ours) }) {
		return c, target.Spec{}, fmt.Errorf("this LLVM has other AMDGPU instructions or registers than the release %s that rwc knows", Release)
	}
	return c, target.Spec{Triple: fields[4], CPU: fields[5], Features: fields[6]}, nil
}

// receive returns the next message after a copy of prefix, in the memory of buffer if that is enough.
func (c *Conn) receive(buffer, prefix []byte) ([]byte, error) {
	var size int64
	if err := binary.Read(c.socket, binary.NativeEndian, &size); err != nil {
		return nil, err
	}
	if size <= 0 || size > mir.MaxDocumentSize {
		return nil, fmt.Errorf("a function is longer than the limit of %d MiB", mir.MaxDocumentSize>>20)
	}
	total := len(prefix) + int(size)
	buffer = append(scratch.Emptied(buffer, total), prefix...)[:total]
	_, err := io.ReadFull(c.socket, buffer[len(prefix):])
	return buffer, err
}

func (c *Conn) receiveFields() (fields []string, err error) {
	if c.head, err = c.receive(c.head, nil); err != nil {
		return nil, err
	}
	return strings.Split(string(c.head[:len(c.head)-1]), "\x00"), nil
}

// receiveVersioned reads a message that may be the first, and so starts with the plugin's version.
func (c *Conn) receiveVersioned() ([]string, error) {
	fields, err := c.receiveFields()
	if err != nil {
		return nil, err
	}
	if fields[0] != sourceID() {
		return nil, errors.New("the plugin is from another version of rwc: load the one that `rwc plugin` names")
	}
	return fields[1:], nil
}

// Request is a function that waits for its edits.
type Request struct {
	Name string
	GPU  target.Spec
	// Document is the function as MIR. The next request overwrites its text.
	Document mir.Document
}

// Next returns the next function, or io.EOF once the compiler has ended.
func (c *Conn) Next() (Request, error) {
	fields, err := c.receiveFields()
	if err != nil {
		return Request{}, err
	}
	name, convention, attributes, info := cmp.Or(fields[0], "(unnamed)"), fields[1], fields[2], fields[6]
	info = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(info, "---"), "\n...\n"), "\n", "\n  ")
	c.head = fmt.Appendf(c.head[:0], "name: %q\ntracksRegLiveness: true\nnoVRegs: false\nmachineFunctionInfo:%s\nbody: |\n", name, info)
	if c.text, err = c.receive(c.text, c.head); err != nil {
		return Request{}, err
	}
	return Request{
		Name: name,
		GPU:  target.Spec{Triple: fields[3], CPU: fields[4], Features: fields[5]},
		Document: mir.Document{
			Module: mir.ModuleOf(name+" (as MIR)", callingConventions[convention], attributes),
			Line:   1, IsFunction: true,
			Text: unsafe.String(unsafe.SliceData(c.text), len(c.text)),
		},
	}, nil
}

// callingConventions spells LLVM's numbers as its IR does.
var callingConventions = map[string]string{
	"8": "fastcc", "9": "coldcc", "76": "spir_kernel", "87": "amdgpu_vs", "88": "amdgpu_gs", "89": "amdgpu_ps", "90": "amdgpu_cs",
	"91": "amdgpu_kernel", "93": "amdgpu_hs", "95": "amdgpu_ls", "96": "amdgpu_es", "100": "amdgpu_gfx",
	"104": "amdgpu_cs_chain", "105": "amdgpu_cs_chain_preserve", "124": "amdgpu_gfx_whole_wave",
}

// Reply answers the last request.
func (c *Conn) Reply(edits Edits) error {
	c.reply = append(binary.NativeEndian.AppendUint64(c.reply[:0], uint64(len(edits))), edits...)
	_, err := c.socket.Write(c.reply)
	return err
}

// Fail makes the compilation fail with the error's text. The shim reads it in
// place of its next answer, so it does not matter whether it is waiting for one.
func Fail(socket io.Writer, failure error) error {
	text := failure.Error()
	_, err := socket.Write(append(binary.NativeEndian.AppendUint64(nil, uint64(-len(text))), text...))
	return err
}
