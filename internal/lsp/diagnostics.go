package lsp

import (
	"context"
	"errors"

	"github.com/hashicorp/go-multierror"
	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"rwc/check/lint"
	"rwc/dsl"
	"rwc/internal/diag"
)

func (s *server) publishStale(ctx context.Context, conn *jsonrpc2.Conn) {
	s.mutex.Lock()
	stale := map[protocol.DocumentUri]*document{}
	for uri := range s.stale {
		stale[uri] = s.documents[uri]
	}
	clear(s.stale)
	s.mutex.Unlock()

	for uri, d := range stale {
		report := protocol.PublishDiagnosticsParams{URI: uri, Diagnostics: []protocol.Diagnostic{}}
		if d != nil {
			report.Version = new(protocol.UInteger(d.version))
			for _, e := range s.check(ctx, d) {
				report.Diagnostics = append(report.Diagnostics, d.diagnostic(e))
			}
		}
		// If the editor has left, Serve hears of it next.
		_ = conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, report)
	}
}

// check returns what `rwc check` would say of d.
func (s *server) check(ctx context.Context, d *document) []*diag.Error {
	library, err := s.library(d)
	if err != nil {
		return []*diag.Error{{Message: err.Error()}}
	}
	rules, err := library.Rules()
	var all []*diag.Error
	if mistakes, ok := errors.AsType[*multierror.Error](err); ok {
		for _, mistake := range mistakes.Errors {
			all = append(all, mistake.(*diag.Error))
		}
	}
	return append(all, lint.Rules(ctx, library, rules)...)
}

// diagnostic shows an error in an imported file at the top of d.
func (d *document) diagnostic(e *diag.Error) protocol.Diagnostic {
	out := protocol.Diagnostic{Severity: new(protocol.DiagnosticSeverityError), Source: new("rwc"), Message: e.Message}
	if e.Severity == diag.Warning {
		out.Severity = new(protocol.DiagnosticSeverityWarning)
	}
	if e.File == d.path {
		out.Range = rangeOf(e)
	} else if e.File != "" {
		out.Message = dsl.Pos{File: e.File, Line: e.Line, Column: e.Column}.String() + ": " + e.Message
	}
	for _, note := range e.Notes {
		out.Message += "\n" + note.Message
		if note.File == d.path {
			out.RelatedInformation = append(out.RelatedInformation, protocol.DiagnosticRelatedInformation{
				Location: protocol.Location{URI: d.uri, Range: rangeOf(note)}, Message: note.Message,
			})
		}
	}
	return out
}

func rangeOf(e *diag.Error) protocol.Range {
	at := func(column int) protocol.Position {
		return protocol.Position{Line: protocol.UInteger(e.Line - 1), Character: units(e.Source[:min(column, len(e.Source))])}
	}
	return protocol.Range{Start: at(e.Column - 1), End: at(e.Column - 1 + e.Length)}
}
