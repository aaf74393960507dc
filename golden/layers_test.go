package golden

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/qpolicy/qpolicy/"

// layers is the table of docs/architecture.md, from the top.
var layers = []string{"cmd", "emit", "compile", "engine", "policy", "lang"}

// The packages and names that only cmd may use, and those that engine may not use either.
var (
	systemAccessNames = []string{"os", "os/exec", "os/signal", "os/user", "syscall", "log", "log/slog", "net", "net/http",
		"golang.org/x/term", "fmt.Print", "fmt.Printf", "fmt.Println"}
	nondeterministicNames = []string{"io", "io/fs", "bufio", "crypto/rand", "math/rand", "math/rand/v2",
		"time.Now", "time.Since", "time.Until", "time.Sleep", "time.After", "time.Local", "time.LoadLocation"}
)

// TestLayers checks that imports point down the layers, that only cmd accesses the system, and that engine is deterministic. It
// skips tests, test harnesses and generators.
func TestLayers(t *testing.T) {
	checkout := os.DirFS("..")
	for _, layer := range layers {
		err := fs.WalkDir(checkout, layer, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.SkipObjectResolution)
			if err != nil || layer != "cmd" && file.Name.Name == "main" { // a generator is not part of the binary
				return err
			}
			if strings.HasSuffix(file.Name.Name, "test") { // nor is a test harness
				return nil
			}
			for _, used := range listUsedNames(file) {
				if violation := findLayerViolation(path.Dir(name), used); violation != "" {
					t.Errorf("%s uses %s: %s", name, used, violation)
				}
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// listUsedNames returns a file's imports and qualified names.
func listUsedNames(file *ast.File) (names []string) {
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.ImportSpec:
			name, _ := strconv.Unquote(node.Path.Value)
			names = append(names, name)
		case *ast.SelectorExpr:
			if of, ok := node.X.(*ast.Ident); ok {
				names = append(names, of.Name+"."+node.Sel.Name)
			}
		}
	}
	return names
}

// findLayerViolation returns the rule that forbids the package in directory to use a name, or "".
func findLayerViolation(directory, used string) string {
	layer, _, _ := strings.Cut(directory, "/")
	packagePath, isInternal := strings.CutPrefix(used, module)
	importedLayer, _, _ := strings.Cut(packagePath, "/")
	switch {
	case isInternal && slices.Index(layers, importedLayer) < slices.Index(layers, layer):
		return "imports point down the table only"
	case directory == "compile" && packagePath == "compile/lint":
		return "the rules build on the compiler"
	case layer != "cmd" && slices.Contains(systemAccessNames, used):
		return "only cmd touches the terminal, the disk or other programs"
	case layer == "engine" && slices.Contains(nondeterministicNames, used):
		return "the engine has no I/O, clock or randomness"
	}
	return ""
}
