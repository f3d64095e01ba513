package ddt_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
)

// filesEnding returns the text of the module's files with that extension, by
// name, without indentation.
func filesEnding(t *testing.T, ext string) map[string]string {
	indent, root, files := regexp.MustCompile(`(?m)^[ \t]+|\r`), os.DirFS("."), map[string]string{}
	require.NoError(t, fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ext {
			return err
		}
		text, err := fs.ReadFile(root, name)
		files[name] = indent.ReplaceAllString(string(text), "")
		return err
	}))
	require.NotEmpty(t, files)
	return files
}

// Code in the docs is quoted from Go files, and so it compiles.
func TestDocsQuoteRealCode(t *testing.T) {
	var code strings.Builder
	for _, text := range filesEnding(t, ".go") {
		code.WriteString(text)
	}
	block := regexp.MustCompile("(?s)```go\n(.*?)```")
	for name, text := range filesEnding(t, ".md") {
		for _, match := range block.FindAllStringSubmatch(text, -1) {
			assert.True(t, strings.Contains(code.String(), match[1]), "%s has code that no Go file has:\n%s", name, match[1])
		}
	}
}

func TestDocsLinkToRealFiles(t *testing.T) {
	link := regexp.MustCompile(`\]\(([\w./-]+[./][\w-]*)(#[\w-]+)?\)`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	for name, text := range filesEnding(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(path.Join(path.Dir(name), match[1]))
			assert.NoError(t, err, "a link in %s", name)
		}
	}
}

func TestArchitectureIsCurrent(t *testing.T) {
	page, machines := filesEnding(t, ".md")["docs/architecture.md"], machine.All()
	for _, m := range machines {
		assert.Contains(t, page, "| `"+m.Name+"` | `"+m.Tier.String()+"` |")
	}

	defer machine.Force(machines[slices.IndexFunc(machines, func(m *machine.Machine) bool { return m.Name == "avx2" })])()
	example, err := datatype.Parse(regexp.MustCompile(`(?m)^hvector.*`).FindString(page))
	require.NoError(t, err)
	for _, line := range strings.Split(example.Loop().Explain(), "\n") {
		assert.Contains(t, page, strings.TrimSpace(line))
	}
}
