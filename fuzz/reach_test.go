package fuzz

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/kernel"
)

const module = "github.com/ddt/ddt/"

var (
	// The optimiser, the planner, and the kernels with their dispatch.
	ruleFiles = regexp.MustCompile(`^dataloop/(optimise.*|plan)\.go$|^internal/kernel/`)

	// Functions that move no generated type: they probe the machine, print, swap
	// bytes for a converter, or define an assembly kernel for its own tests.
	otherFuncs = regexp.MustCompile(`^(vectorTiers|String|[sS]wap.*|(permute|shuffle|transpose)Go)$`)

	// Statements that no type leads to: errors, the calls of those definitions,
	// empty loops, which package datatype never hands to a builder, and the
	// prefetch hint for matrices that are larger than any generated type.
	otherStatements = regexp.MustCompile(`return .*(Errorf|err\b)|(permute|shuffle|transpose)Go\(|^\W*return empty\W*$|(?s:^\{[^{]*\.ahead = )`)

	// Only AVX-512 has every kernel. Elsewhere, functions that depend on the tier
	// or on what it alone plans may have statements out of reach.
	tierDependent = regexp.MustCompile(`(?i)tier|tile|window|group|permut|planar|moves|bounds|table`)
)

// The property tests are seeded, so what they reach is the same in every run.
// If this fails after a new rule or kernel, teach the generator its shape.
func TestGeneratorReachesEveryRuleAndKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs the property tests once more, with coverage")
	}
	profile := filepath.Join(t.TempDir(), "cover.out")
	args := []string{
		"test", "-run=^TestSegmentsFollowTheModel|^TestConstructorsAreExactAtTheLimits$",
		"-coverpkg=../dataloop,../internal/kernel", "-coverprofile=" + profile,
	}
	if len(kernel.Tiers()) == 1 {
		args = append(args, "-tags=purego")
	}
	output, err := exec.Command("go", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	lines, err := os.ReadFile(profile)
	require.NoError(t, err)

	files, required := map[string]*goFile{}, 0
	for _, line := range strings.Split(strings.TrimSpace(string(lines)), "\n")[1:] {
		name, counts, _ := strings.Cut(strings.TrimPrefix(line, module), ":")
		if !ruleFiles.MatchString(name) || filepath.Base(name) == "tier.go" {
			continue
		}
		var from, to token.Position
		var statements, hits int
		_, err := fmt.Sscanf(counts, "%d.%d,%d.%d %d %d", &from.Line, &from.Column, &to.Line, &to.Column, &statements, &hits)
		require.NoError(t, err, line)
		if files[name] == nil {
			files[name] = readGoFile(t, filepath.Join("..", name))
		}
		text, function, body := files[name].block(from, to)
		if otherFuncs.MatchString(function) || otherStatements.MatchString(text) ||
			!slices.Contains(kernel.Tiers(), kernel.AVX512) && tierDependent.MatchString(body) {
			continue
		}
		required += statements
		assert.Positive(t, hits, "never reached, at %s:%d in %s:\n%s", name, from.Line, function, text)
	}
	require.Greater(t, required, 200, "the files of the optimiser and the planner were not found")
	t.Logf("%d statements in %d files", required, len(files))
}

type goFile struct {
	text  string
	lines *token.File
	decls []ast.Decl
}

func readGoFile(t *testing.T, path string) *goFile {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	set := token.NewFileSet()
	file, err := parser.ParseFile(set, path, text, 0)
	require.NoError(t, err)
	return &goFile{string(text), set.File(file.Pos()), file.Decls}
}

// block returns the text of a block of the profile, and the name and text of
// the function that it lies in.
func (f *goFile) block(from, to token.Position) (text, function, body string) {
	between := func(a, b token.Pos) string { return f.text[f.lines.Offset(a):f.lines.Offset(b)] }
	start, end := f.lines.LineStart(from.Line)+token.Pos(from.Column-1), f.lines.LineStart(to.Line)+token.Pos(to.Column-1)
	for _, decl := range f.decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Pos() <= start && start < fn.End() {
			function, body = fn.Name.Name, between(fn.Pos(), fn.End())
		}
	}
	return between(start, end), function, body
}
