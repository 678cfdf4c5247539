//go:build unix

package bench

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
	"go.lsp.dev/uri"
)

// neverFires draws a warning, which comes only when the whole file has been checked.
const neverFires = "rule never { %r = S_NOT_B32 #k where #k < 0 => %r = COPY 0 }\n"

// timeLanguageServer starts `rwc lsp`, opens a rules file, and times what an editor waits for.
func timeLanguageServer(b *testing.B, path string) {
	text := string(must(os.ReadFile(path))(b)) + neverFires
	id := protocol.TextDocumentIdentifier{URI: string(uri.File(must(filepath.Abs(path))(b)))}
	cursor := protocol.TextDocumentPositionParams{
		TextDocument: id,
		Position:     protocol.Position{Line: uint32(strings.Count(text, "\n") - 1), Character: uint32(strings.Index(neverFires, "NOT"))},
	}
	command, best := rwcCommand(b, "lsp"), map[string]time.Duration{}
	timed := func(name string, wait func() error) {
		start := time.Now()
		if err := wait(); err != nil {
			b.Fatal(err)
		}
		if took := time.Since(start); best[name] == 0 || took < best[name] {
			best[name] = took
		}
	}
	for b.Loop() {
		server := exec.CommandContext(b.Context(), command[0], command[1:]...)
		conn, warned := connect(b, server)
		call := func(method string, params any) func() error {
			return func() error { return conn.Call(b.Context(), method, params, nil) }
		}
		timed("start", call(protocol.MethodInitialize, protocol.InitializeParams{}))
		timed("diagnostics", func() error {
			opened := protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: id.URI, Text: text}}
			err := conn.Notify(b.Context(), protocol.MethodTextDocumentDidOpen, opened)
			select {
			case <-warned:
				return err
			case <-conn.DisconnectNotify():
				return jsonrpc2.ErrClosed
			}
		})
		timed("completion", call(protocol.MethodTextDocumentCompletion, cursor))
		timed("hover", call(protocol.MethodTextDocumentHover, cursor))
		conn.Close()
		_ = server.Wait() // it complains that it was not shut down
	}
	b.ReportMetric(0, "ns/op")
	for name, took := range best {
		b.ReportMetric(usage{wall: took}.ms(), name+"-ms")
	}
}

// connect starts the server, and closes warned when it has found fault with neverFires.
func connect(b *testing.B, server *exec.Cmd) (conn *jsonrpc2.Conn, warned chan struct{}) {
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{must(server.StdoutPipe())(b), must(server.StdinPipe())(b)}
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	warned = make(chan struct{})
	listen := func(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		var report protocol.PublishDiagnosticsParams
		err := json.Unmarshal(*request.Params, &report)
		if slices.ContainsFunc(report.Diagnostics, func(d protocol.Diagnostic) bool { return strings.Contains(d.Message, "`never`") }) {
			close(warned)
		}
		return nil, err
	}
	return jsonrpc2.NewConn(b.Context(), jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(listen)), warned
}
