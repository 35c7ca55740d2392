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
	// constants are the values of all constants, as they are written.
	constants map[string]string
	// enums are the names of each enumeration's constants.
	enums map[string][]string
	// sections are the types that have a heading of their own.
	sections []string
}

// types gives each named type a section that lists its fields. The fields of any other type are nested under the field
// that has it, as in YAML, so name every type that several fields have.
func types(names []string) (string, error) {
	a, err := parseAPI()
	if err != nil {
		return "", err
	}
	a.sections = names
	var out strings.Builder
	for _, name := range names {
		if a.structs[name] == nil {
			return "", fmt.Errorf("there is no type %s", name)
		}
		fmt.Fprintf(&out, "## %s\n\n%s\n\n%s\n", name, a.docs[name], a.fields(name, ""))
	}
	return out.String(), nil
}

// fields lists a type's fields. Each is its comment, with the key and the type in place of the Go name that it starts with.
func (a api) fields(typeName, indent string) string {
	object := a.structs[typeName]
	if object == nil {
		return ""
	}
	var out strings.Builder
	for _, field := range object.Fields.List {
		_, meaning, _ := strings.Cut(prose(field.Doc), " ")
		description, element := a.describe(field.Type, meaning)
		if len(field.Names) == 0 {
			// The comment of a type that embeds one with a heading says so.
			if !slices.Contains(a.sections, element) {
				out.WriteString(a.fields(element, indent))
			}
			continue
		}
		key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		nested := !slices.Contains(a.sections, element)
		// A type's comment of one sentence only says what its field's has said.
		if nested && strings.Contains(a.docs[element], ". ") {
			meaning += " " + a.docs[element]
		}
		fmt.Fprintf(&out, "%s- `%s` (%s) %s\n", indent, key, description, meaning)
		if nested {
			out.WriteString(a.fields(element, indent+"  "))
		}
	}
	return out.String()
}

// describe words a field's type: an enumeration by its values, unless the meaning names them all. It also returns the name of
// the type inside any pointer, list or map, if that is one of ours.
func (a api) describe(expr ast.Expr, meaning string) (description, element string) {
	switch e := expr.(type) {
	case *ast.StarExpr:
		return a.describe(e.X, meaning)
	case *ast.ArrayType:
		description, element = a.describe(e.Elt, meaning)
		return "list of " + description, element
	case *ast.MapType:
		key, _ := a.describe(e.Key, meaning)
		description, element = a.describe(e.Value, meaning)
		return "map of " + key + " to " + description, element
	case *ast.SelectorExpr:
		return e.Sel.Name, ""
	}
	name := gotypes.ExprString(expr)
	switch object, values := a.structs[name], a.values(name); {
	case slices.Contains(a.sections, name):
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name)), name
	case object != nil && len(object.Fields.List) == 0:
		return "`{}`", name
	case slices.ContainsFunc(values, func(value string) bool { return !strings.Contains(meaning, value) }):
		return "`" + strings.Join(values, "`, `") + "`", name
	}
	return name, name
}

// values returns an enumeration's values, and none for any other type.
func (a api) values(enum string) []string {
	var values []string
	for _, value := range a.enums[enum] {
		for a.constants[value] != "" {
			value = a.constants[value]
		}
		values = append(values, strings.Trim(value, `"`))
	}
	return values
}

func parseAPI() (api, error) {
	a := api{
		structs: map[string]*ast.StructType{}, docs: map[string]string{},
		constants: map[string]string{}, enums: map[string][]string{},
	}
	paths, err := filepath.Glob("pkg/apis/care/v1alpha1/*.go")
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
			if declaration.Tok != token.CONST || len(s.Values) != 1 {
				continue
			}
			a.constants[s.Names[0].Name] = gotypes.ExprString(s.Values[0])
			if enum, ok := s.Type.(*ast.Ident); ok {
				a.enums[enum.Name] = append(a.enums[enum.Name], s.Names[0].Name)
			}
		}
	}
}

// prose returns a comment on one line, without the markers for generators.
func prose(comment *ast.CommentGroup) string {
	lines := slices.DeleteFunc(strings.Split(comment.Text(), "\n"), func(line string) bool { return strings.HasPrefix(line, "+") })
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}
