//go:build unix

package bench

import (
	"errors"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"rwc"
	"rwc/internal/testtool"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
	"rwc/target/amdgpu"
)

// pairing is a pass of rwc and llc's counterpart.
type pairing struct {
	pass, llcPass string
	// timers are llc's names, under -time-passes, for its pass and for any analysis that rwc's pass includes.
	timers []string
	stage  stage
}

var (
	peephole = pairing{"peephole", "peephole-opt", []string{"Peephole Optimizations"}, late}
	pairings = []pairing{
		peephole,
		{"peephole,combine", peephole.llcPass, peephole.timers, late},
		{"divergence", "amdgpu-global-isel-divergence-lowering", []string{"AMDGPU GlobalISel divergence lowering", "Machine Uniformity Info Analysis"}, divergence},
		{"regbank", "regbankselect", []string{"RegBankSelect"}, regbank},
		{"select", "instruction-select", []string{"InstructionSelect"}, selection},
	}
)

func (p pairing) llc(b *testing.B, file, output string) []string {
	return []string{testtool.Need(b, "llc"), "-mtriple=amdgcn-amd-amdhsa", gpu, "-global-isel-abort=0", "-run-pass=" + p.llcPass, file, "-o", output}
}

func (p pairing) race(b *testing.B, rounds int, file, output string, rules ...string) {
	ours := rwcCommand(b, append(append([]string{"apply", gpu, "-pass=" + p.pass, "-o", output}, rules...), file)...)
	best := fastestOf(b, rounds, ours, p.llc(b, file, output))
	reportRatio(b, best[0], best[1])
	b.ReportMetric(best[0].cpuMs(), "cpu-ms")
	b.ReportMetric(best[1].cpuMs(), "llc-cpu-ms")
	b.ReportMetric(best[0].mib, "MiB")
	b.ReportMetric(best[1].mib, "llc-MiB")
}

func reportRatio(b *testing.B, ours, llc usage) {
	b.ReportMetric(ours.ms(), "ms")
	b.ReportMetric(llc.ms(), "llc-ms")
	b.ReportMetric(llc.ms()/ours.ms(), "x-faster")
}

// BenchmarkLargeModule times the whole process, with the shipped rules.
func BenchmarkLargeModule(b *testing.B) {
	for _, p := range pairings {
		b.Run(p.pass, func(b *testing.B) { p.race(b, 1, largeModule(b, p.stage), work(outputName)) })
	}
}

// BenchmarkSmallFile times the whole process, with the shipped rules and with the same read from disk.
func BenchmarkSmallFile(b *testing.B) {
	const rounds = 10 // so short a run is easily disturbed
	for _, output := range [][2]string{{"stdout", "-"}, {"file", work(outputName)}} {
		for _, p := range pairings[:2] {
			b.Run(p.pass+"/"+output[0], func(b *testing.B) { p.race(b, rounds, *smallFile, output[1]) })
		}
		b.Run("rules_on_disk/"+output[0], func(b *testing.B) { peephole.race(b, rounds, *smallFile, output[1], "../rules") })
	}
}

// BenchmarkTenTimes gives the factors by which time and memory grow with the input.
func BenchmarkTenTimes(b *testing.B) {
	const oneBlock = 1 << 30
	for _, shape := range []struct {
		name, passes string
		file         func(b *testing.B, scale int) string
	}{
		{"functions", "peephole,combine", func(b *testing.B, scale int) string { return repeatedSample(b, late, scale*16<<20) }},
		{"blocks", "peephole,combine", func(b *testing.B, scale int) string { return longFunction(b, scale*100_000, 8) }},
		{"one_block", "peephole,combine", func(b *testing.B, scale int) string { return longFunction(b, scale*100_000, oneBlock) }},
		{"waterfalls", "regbank", func(b *testing.B, scale int) string { return waterfalls(b, scale*2000) }},
		{"branches", "divergence,regbank,select", func(b *testing.B, scale int) string { return branches(b, scale*2000) }},
	} {
		b.Run(shape.name, func(b *testing.B) {
			command := func(scale int) []string {
				return rwcCommand(b, "apply", gpu, "-pass="+shape.passes, shape.file(b, scale), "-o", work(outputName))
			}
			best := fastest(b, command(1), command(10))
			b.ReportMetric(best[1].ms(), "ms")
			b.ReportMetric(best[1].mib, "MiB")
			b.ReportMetric(best[1].ms()/best[0].ms(), "x-time")
			b.ReportMetric(best[1].cpuMs()/best[0].cpuMs(), "x-cpu")
			b.ReportMetric(best[1].mib/best[0].mib, "x-memory")
		})
	}
}

// BenchmarkCommands times the commands that have no counterpart in llc.
func BenchmarkCommands(b *testing.B) {
	const oneFile, allRules = "../rules/peephole/compare.rules", "../rules"
	large := func(b *testing.B) string { return largeModule(b, late) }
	fixed := func(args ...string) func(*testing.B) []string { return func(*testing.B) []string { return args } }
	for _, c := range []struct {
		name string
		args func(*testing.B) []string
	}{
		{"fmt/small", fixed("fmt", "-l", oneFile)},
		{"fmt/large", fixed("fmt", "-l", allRules)},
		{"check/small", fixed("check", oneFile)},
		{"check/large", fixed("check", allRules)},
		{"fuzz/small", fixed("fuzz", oneFile)},
		{"fuzz/large", fixed("fuzz", allRules)},
		{"prove/small", fixed("prove", oneFile)},
		{"prove/large", fixed("prove", allRules)},
		{"equiv/small", fixed("equiv", gpu, *smallFile, *smallFile)},
		{"equiv/large", func(b *testing.B) []string {
			run(b, rwcCommand(b, "apply", large(b), "-o", work("rewritten.mir")))
			return []string{"equiv", large(b), work("rewritten.mir")}
		}},
		{"validate/small", fixed("apply", "-validate", gpu, *smallFile, "-o", work(outputName))},
		{"validate/large", func(b *testing.B) []string { return []string{"apply", "-validate", large(b), "-o", work(outputName)} }},
		{"explain/small", fixed("explain", gpu, "scaled_index", *smallFile)},
		{"explain/large", func(b *testing.B) []string { return []string{"explain", "scaled_index", large(b)} }},
		{"coverage/small", fixed("coverage", gpu, *smallFile)},
		{"coverage/large", func(b *testing.B) []string { return []string{"coverage", large(b)} }},
		{"tree/small", fixed("tree", oneFile)},
		{"tree/large", fixed("tree")},
		{"lit/small", fixed("lit", gpu, "select_by_bit")},
		{"lit/large", fixed("lit", "-mcpu=gfx942", "pack_multiply_add")},
		{"report/small", fixed("report", gpu, *smallFile, "-o", work(outputName))},
		{"report/large", func(b *testing.B) []string { return []string{"report", large(b), "-o", work(outputName)} }},
	} {
		b.Run(c.name, func(b *testing.B) {
			best := fastest(b, rwcCommand(b, c.args(b)...))[0]
			b.ReportMetric(best.ms(), "ms")
			b.ReportMetric(best.cpuMs(), "cpu-ms")
			b.ReportMetric(best.mib, "MiB")
		})
	}
	b.Run("lsp/small", func(b *testing.B) { timeLanguageServer(b, oneFile) })
	b.Run("lsp/large", func(b *testing.B) { timeLanguageServer(b, "../rules/combine/uniform.rules") })
}

// BenchmarkPassAlone leaves out reading and printing, and uses one core. It comes
// last because it grows this process, which would count towards the others' memory.
func BenchmarkPassAlone(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, p := range pairings {
		b.Run(p.pass, func(b *testing.B) {
			runtime.GOMAXPROCS(1)
			file, rules := largeModule(b, p.stage), must(rwc.LoadRules())(b)
			ours, llc := usage{wall: time.Hour}, usage{wall: time.Hour}
			p.timeAlone(b, rules, file) // compiles the rules
			for b.Loop() {
				ours.wall = min(ours.wall, p.timeAlone(b, rules, file))
				llc.wall = min(llc.wall, p.timeInLLC(b, file))
			}
			b.ReportMetric(0, "ns/op")
			reportRatio(b, ours, llc)
		})
	}
}

// must fails the benchmark on an error.
func must[T any](value T, err error) func(*testing.B) T {
	return func(b *testing.B) T {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
		return value
	}
}

func (p pairing) timeAlone(b *testing.B, rules *rwc.Rules, path string) (total time.Duration) {
	file := must(os.Open(path))(b)
	defer file.Close()
	passes := must(rwc.ParsePasses(strings.Split(p.pass, ",")))(b)
	reader, parser, f := mir.NewReader(path, file), mir.NewParser(amdgpu.Target), new(mir.Function)
	rewriter := rules.Engine().NewRewriter(rewrite.Options{})
	for doc, err := reader.Next(); err != io.EOF; doc, err = reader.Next() {
		if !must(doc, err)(b).IsFunction {
			continue
		}
		processor := must(rwc.ProcessorFor(must(f, parser.Parse(f, doc))(b), target.Spec{CPU: "gfx900"}))(b)
		start := time.Now()
		err := rewriter.Run(f, processor, passes)
		total += time.Since(start)
		if _, unfinished := errors.AsType[*rewrite.Unfinished](err); err != nil && !unfinished {
			b.Fatal(err)
		}
	}
	return total
}

func (p pairing) timeInLLC(b *testing.B, file string) (total time.Duration) {
	report := run(b, append(p.llc(b, file, work(outputName)), "-time-passes")).messages
	for _, timer := range p.timers {
		// The last column before the name is the wall time.
		row := regexp.MustCompile(`(?m)([0-9.]+) \( *[0-9.]+%\)\s+(?:\d+\s+)*` + timer + `$`).FindStringSubmatch(report)
		if row == nil {
			b.Fatalf("llc did not time %q:\n%s", timer, report)
		}
		total += must(time.ParseDuration(row[1] + "s"))(b)
	}
	return total
}
