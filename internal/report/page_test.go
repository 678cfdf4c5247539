package report_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rwc"
	"rwc/corpus"
	"rwc/internal/report"
	"rwc/internal/testtool"
	"rwc/target"
)

const rulesText = `
// Shifts <b>beat</b> multiplies.
rule multiply_to_shift {
  %r = S_MUL_I32 %x, #k
  where is_pow2(#k)
=>
  %r = S_LSHL_B32 %x, log2(#k)
}

rule double_not {
  %t = S_NOT_B32 %x
  %r = S_NOT_B32 %t
=>
  %r = COPY %x
}

rule never_fires { %r = S_BREV_B32 0 => %r = COPY 0 }
`

const code = `---
name: '<script>document.title="owned"</script>'
body: |
  bb.0:
    %0:sreg_32 = COPY $sgpr0
    %1:sreg_32 = S_MUL_I32 %0, 4
    %2:sreg_32 = S_MUL_I32 %1, 6
    %3:sreg_32 = S_MUL_I32 %2, 8
    %4:sreg_32 = S_NOT_B32 %3, implicit-def dead $scc
    %5:sreg_32 = S_NOT_B32 %4, implicit-def dead $scc
    %6:sreg_32 = S_MUL_I32 %5, 10
    S_ENDPGM 0, implicit %6
...
`

func build(t *testing.T) *report.Report {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my.rules")
	if err := os.WriteFile(path, []byte(rulesText), 0o666); err != nil {
		t.Fatal(err)
	}
	rules, err := rwc.LoadRules(path)
	if err != nil {
		t.Fatal(err)
	}
	files := []corpus.File{{Name: `<img src="x">.mir`, Text: code}, {Name: "b.mir", Text: code}}
	page, err := report.Build(t.Context(), rules, files, rwc.Options{GPU: target.Spec{CPU: "gfx900"}}, 2)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestCounts(t *testing.T) {
	type row struct {
		Name         string
		Count, Saved int
	}
	page := build(t)
	var got []row
	for _, f := range page.Fired {
		got = append(got, row{f.Rule.Name, f.Count, f.Saved.Instrs})
	}
	for _, r := range page.Refusals {
		got = append(got, row{r.Rule.Name + ": " + r.Reason, r.Count, 0})
	}
	for _, rule := range page.Idle {
		got = append(got, row{Name: rule.Name})
	}
	want := []row{
		{"multiply_to_shift", 4, 0},
		{"double_not", 2, 4},
		{"multiply_to_shift: the guard `is_pow2(#k)` is false", 4, 0},
		{Name: "never_fires"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// driver inspects the page from outside its frame, since the page allows no script.
const driver = `<iframe src="page.html" width="1000"></iframe><pre id="seen"></pre><script>
onload = () => {
  const page = frames[0].document, rule = page.querySelector("details.rule");
  const shown = () => rule.querySelector(".added").checkVisibility();
  const before = shown();
  rule.querySelector("summary").click();
  const bars = [...page.querySelectorAll("summary .bar:not(.saved) i")].map(bar => bar.offsetWidth);
  seen.textContent = ["title=" + page.title, "markup=" + page.querySelectorAll("script, img, p b").length,
    "diff=" + before + "," + shown(), "ratio=" + Math.round(bars[0] / bars[1]),
    "name=" + page.body.textContent.includes('<script>document.title="owned"<' + '/script>')].join(" ");
}</script>`

func TestPageInChromium(t *testing.T) {
	chromium, folder := testtool.Need(t, "chromium"), t.TempDir()
	var page strings.Builder
	if err := build(t).WriteHTML(&page); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"page.html": page.String(), "driver.html": driver} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--allow-file-access-from-files",
		"--user-data-dir=" + filepath.Join(folder, "profile"), "--dump-dom", "file://" + filepath.Join(folder, "driver.html"),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), chromium, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	_, seen, _ := strings.Cut(string(dom), `<pre id="seen">`)
	seen, _, _ = strings.Cut(seen, "</pre>")
	if diff := cmp.Diff("title=rwc report markup=0 diff=false,true ratio=2 name=true", seen); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
