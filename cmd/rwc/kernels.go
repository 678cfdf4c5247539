package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/sync/errgroup"

	"rwc"
	"rwc/corpus"
	"rwc/dsl"
	"rwc/internal/discover"
	"rwc/mir"
	"rwc/rewrite"
	"rwc/target"
)

// rulesAndKernels sorts "[RULES...] CORPUS...". The last path is code, even if a folder holds rules too.
func rulesAndKernels(c *cli.Command, paths []string) (rules, code []string, err error) {
	last := len(paths) - 1
	if last < 0 || strings.HasSuffix(paths[last], ".rules") || dsl.NamesShipped(paths[last]) {
		return nil, nil, fmt.Errorf("name the kernels last: %s %s", c.FullName(), c.ArgsUsage)
	}
	rules, code, err = rulesAndCorpus(paths[:last])
	return rules, append(code, paths[last]), err
}

// loadKernels reads the functions of .mir and .ll files, and applies the rules to them.
func loadKernels(ctx context.Context, c *cli.Command, paths []string, rules *rwc.Rules, options rwc.Options) ([]discover.Kernel, error) {
	files, err := corpus.LoadWithIR(paths...)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no .mir or .ll files in this folder", strings.Join(paths, ", "))
	}
	kernels := make([][]discover.Kernel, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(c.Int("j"), runtime.GOMAXPROCS(0)))
	for i, file := range files {
		group.Go(func() (err error) {
			kernels[i], err = kernelsOf(ctx, file, rules, options, llcOptions(c))
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(kernels...), err
}

func kernelsOf(ctx context.Context, file corpus.File, rules *rwc.Rules, options rwc.Options, llc rwc.LLC) (kernels []discover.Kernel, err error) {
	name := file.Name
	if corpus.IsLLVMIR(name) {
		heedComments(file.Text, &options.GPU, &llc)
		if file.Text, err = rwc.MIRFor(ctx, dsl.Combine, name, file.Text, options.GPU, llc); err != nil {
			return nil, err
		}
		name += " (as MIR)"
	}
	parsed, err := rwc.Parse(name, file.Text)
	if err != nil {
		return nil, err
	}
	for _, f := range parsed.Functions {
		var original *mir.Function
		if !rewrite.DefaultPasses(f)[0].Lowers() {
			original = f.Clone()
		}
		p, err := rwc.ProcessorFor(f, options.GPU)
		if err == nil {
			err = cmp.Or(ctx.Err(), rules.Apply(f, options))
		}
		if err != nil {
			return nil, err
		}
		kernels = append(kernels, discover.Kernel{File: file.Name, Function: f, Original: original, Processor: p})
	}
	return kernels, nil
}

var (
	settingComment = regexp.MustCompile(`^; (cpu|flags): *(\S.*)`)
	// codeFlag matches the flags of llc that only shape the code. A file may not ask for others, such as -load.
	codeFlag = regexp.MustCompile(`^--?(O\d|amdgpu-|denormal-fp-math|fp-contract|global-isel|enable-(unsafe|no-[a-z-]+)-fp-math)`)
)

// heedComments takes the GPU and llc's flags from the `; cpu:` and `; flags:` lines that start some IR, unless another GPU is named.
func heedComments(ir string, gpu *target.Spec, llc *rwc.LLC) {
	settings := map[string][]string{}
	for line := range strings.Lines(ir) {
		if !strings.HasPrefix(line, ";") {
			break
		}
		if match := settingComment.FindStringSubmatch(line); match != nil {
			settings[match[1]] = strings.Fields(match[2])
		}
	}
	if cpu := settings["cpu"]; len(cpu) > 0 && !strings.Contains(ir, `"target-cpu"=`) {
		gpu.CPU = cmp.Or(gpu.CPU, cpu[0])
	}
	if cpu := settings["cpu"]; len(cpu) > 0 && gpu.CPU != "" && gpu.CPU != cpu[0] {
		return
	}
	for _, flag := range slices.Backward(settings["flags"]) {
		name, value, _ := strings.Cut(flag, "=")
		isGiven := slices.ContainsFunc(llc.Flags, func(given string) bool { return strings.HasPrefix(given, name) })
		if name == "-mattr" {
			gpu.Features = strings.Trim(value+","+gpu.Features, ",")
		} else if codeFlag.MatchString(flag) && !isGiven {
			llc.Flags = append(slices.Clip(llc.Flags), flag)
		}
	}
}
