// Print every call in some Go packages as go/types resolves it, one JSON object a line. score_go.py runs this.
//
// Standard input is the output of `go list -e -json -deps -test -export`. Imports are read from the compiler's export
// data, which keeps the file and line of each declaration.
package main

import (
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
)

type listed struct {
	Dir, ImportPath, Export string
	GoFiles                 []string
	ImportMap               map[string]string
	DepOnly                 bool
}

// A record is a file that was checked ("file", or "faulty" with type errors), or a call in one: of a "function", which
// may be a method, of a "type", or of some other "value".
type record struct {
	Kind       string `json:"kind"`
	Path       string `json:"path"`
	Line       int    `json:"line"`
	Name       string `json:"name"`
	TargetPath string `json:"target_path"`
	TargetLine int    `json:"target_line"`
}

var out = json.NewEncoder(os.Stdout)

func main() {
	var wanted []listed
	exports := map[string]string{}
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var each listed
		if err := in.Decode(&each); err != nil {
			log.Fatal(err)
		}
		exports[each.ImportPath] = each.Export
		if !each.DepOnly && !strings.HasSuffix(each.ImportPath, ".test") {
			wanted = append(wanted, each)
		}
	}
	for _, each := range wanted {
		check(each, exports)
	}
}

func check(pkg listed, exports map[string]string) {
	fset, kind := token.NewFileSet(), "file"
	var files []*ast.File
	for _, name := range pkg.GoFiles {
		if file, err := parser.ParseFile(fset, filepath.Join(pkg.Dir, name), nil, 0); err == nil {
			files = append(files, file)
		}
	}
	open := func(path string) (io.ReadCloser, error) {
		if mapped, ok := pkg.ImportMap[path]; ok {
			path = mapped
		}
		return os.Open(exports[path])
	}
	config := types.Config{Importer: importer.ForCompiler(fset, "gc", open), Error: func(error) { kind = "faulty" }}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	config.Check(strings.Fields(pkg.ImportPath)[0], fset, files, info)
	for _, file := range files {
		out.Encode(record{Kind: kind, Path: fset.PositionFor(file.Pos(), false).Filename})
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.CallExpr:
				report(fset, info, node.Fun)
			case *ast.CompositeLit:
				if node.Type != nil {
					report(fset, info, node.Type)
				}
			}
			return true
		})
	}
}

func report(fset *token.FileSet, info *types.Info, callee ast.Expr) {
	found, at := record{Kind: "value"}, callee.Pos()
	if name := lastName(callee); name != nil {
		at, found.Name = name.Pos(), name.Name
		switch info.Uses[name].(type) {
		case *types.Func:
			found.Kind = "function"
		case *types.TypeName:
			found.Kind = "type"
		case *types.Builtin:
			return
		}
		if object := info.Uses[name]; object != nil {
			target := fset.PositionFor(object.Pos(), false)
			found.TargetPath, found.TargetLine = target.Filename, target.Line
		}
	}
	place := fset.PositionFor(at, false)
	found.Path, found.Line = place.Filename, place.Line
	out.Encode(found)
}

func lastName(callee ast.Expr) *ast.Ident {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.IndexExpr:
		return lastName(callee.X)
	case *ast.IndexListExpr:
		return lastName(callee.X)
	case *ast.StarExpr:
		return lastName(callee.X)
	}
	return nil
}
