package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
)

// api is the declarations of the API package.
type api struct {
	structs map[string]*ast.StructType
	docs    map[string]string
	// values are the constants of each enumeration.
	values map[string][]string
}

// types describes the named types and those that they contain, each once.
func types(names []string) (string, error) {
	a, err := parseAPI()
	if err != nil {
		return "", err
	}
	var out strings.Builder
	for i := 0; i < len(names); i++ {
		if a.structs[names[i]] == nil {
			return "", fmt.Errorf("there is no type %s", names[i])
		}
		fmt.Fprintf(&out, "### %s\n\n%s\n\n%s", names[i], a.docs[names[i]], tableHeader("Field", "Type", "Meaning"))
		for _, field := range a.structs[names[i]].Fields.List {
			if len(field.Names) == 0 {
				continue
			}
			key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
			// A comment starts with the Go name, which readers of YAML never see.
			meaning := strings.Replace(prose(field.Doc), field.Names[0].Name, "`"+key+"`", 1)
			out.WriteString(tableRow("`"+key+"`", a.describe(field.Type, &names), meaning))
		}
		out.WriteString("\n")
	}
	return out.String(), nil
}

// describe names a field's type, and adds the structs that it meets to those to be described.
func (a api) describe(expr ast.Expr, queue *[]string) string {
	switch e := expr.(type) {
	case *ast.StarExpr:
		return a.describe(e.X, queue)
	case *ast.ArrayType:
		return "list of " + a.describe(e.Elt, queue)
	case *ast.MapType:
		return "map of " + a.describe(e.Key, queue) + " to " + a.describe(e.Value, queue)
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	name := gotypes.ExprString(expr)
	switch object := a.structs[name]; {
	case object != nil && len(object.Fields.List) == 0:
		return "`{}`"
	case object != nil:
		if !slices.Contains(*queue, name) {
			*queue = append(*queue, name)
		}
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name))
	case a.values[name] != nil:
		return strings.Join(a.values[name], ", ")
	}
	return name
}

func parseAPI() (api, error) {
	a := api{structs: map[string]*ast.StructType{}, docs: map[string]string{}, values: map[string][]string{}}
	paths, err := filepath.Glob("pkg/apis/care/v1alpha1/types_*.go")
	if err != nil {
		return a, err
	}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return a, err
		}
		for _, declaration := range file.Decls {
			if general, ok := declaration.(*ast.GenDecl); ok {
				a.add(general)
			}
		}
	}
	return a, nil
}

func (a api) add(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch s := spec.(type) {
		case *ast.TypeSpec:
			if object, ok := s.Type.(*ast.StructType); ok {
				a.structs[s.Name.Name], a.docs[s.Name.Name] = object, prose(declaration.Doc)
			}
		case *ast.ValueSpec:
			if name, ok := s.Type.(*ast.Ident); ok && len(s.Values) == 1 {
				a.values[name.Name] = append(a.values[name.Name], strings.ReplaceAll(gotypes.ExprString(s.Values[0]), `"`, "`"))
			}
		}
	}
}

// prose returns a comment without the markers for generators.
func prose(comment *ast.CommentGroup) string {
	lines := slices.DeleteFunc(strings.Split(comment.Text(), "\n"), func(line string) bool { return strings.HasPrefix(line, "+") })
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
