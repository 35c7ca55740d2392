package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"path/filepath"
	"reflect"
	"regexp"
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
		fmt.Fprintf(&out, "## %s\n\n%s\n\n%s\n", name, withoutSubject(a.docs[name]), a.fields(name, ""))
	}
	return out.String(), nil
}

// fields lists a type's fields, each as "- `key` (type): meaning".
func (a api) fields(typeName, indent string) string {
	object := a.structs[typeName]
	if object == nil {
		return ""
	}
	var out strings.Builder
	for _, field := range object.Fields.List {
		description, element := a.describe(field.Type)
		if len(field.Names) == 0 {
			out.WriteString(a.fields(element, indent))
			continue
		}
		key, _, _ := strings.Cut(reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("json"), ",")
		meaning, nested := a.withoutValues(withoutSubject(prose(field.Doc)), element), ""
		if !slices.Contains(a.sections, element) {
			// A type's first sentence says what its one field has just said.
			_, more, _ := strings.Cut(a.docs[element], ". ")
			meaning, nested = strings.TrimSpace(meaning+" "+more), a.fields(element, indent+"  ")
		}
		if meaning != "" {
			meaning = ": " + meaning
		}
		fmt.Fprintf(&out, "%s- `%s` (%s)%s\n%s", indent, key, description, meaning, nested)
	}
	return out.String()
}

// describe words a field's type. It also returns the name of the type inside any pointer, list or map, if that is one of ours.
func (a api) describe(expr ast.Expr) (description, element string) {
	switch e := expr.(type) {
	case *ast.StarExpr:
		return a.describe(e.X)
	case *ast.ArrayType:
		description, element = a.describe(e.Elt)
		return "list of " + description, element
	case *ast.MapType:
		key, _ := a.describe(e.Key)
		description, element = a.describe(e.Value)
		return "map of " + key + " to " + description, element
	case *ast.SelectorExpr:
		return e.Sel.Name, ""
	}
	name := gotypes.ExprString(expr)
	switch object := a.structs[name]; {
	case slices.Contains(a.sections, name):
		return fmt.Sprintf("[%s](#%s)", name, strings.ToLower(name)), name
	case object != nil && len(object.Fields.List) == 0:
		return "`{}`", name
	case a.enums[name] != nil:
		return "`" + strings.Join(a.values(name), "`, `") + "`", name
	}
	return name, name
}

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

// withoutValues drops a first sentence that only lists an enumeration's values, which the field's type shows.
func (a api) withoutValues(meaning, enum string) string {
	values := a.values(enum)
	if len(values) < 2 {
		return meaning
	}
	last := len(values) - 1
	first, rest, _ := strings.Cut(meaning, ".")
	if strings.EqualFold(first, strings.Join(values[:last], ", ")+" or "+values[last]) {
		return strings.TrimSpace(rest)
	}
	return meaning
}

var subject = regexp.MustCompile(`^\w+ (is |are )?`)

// withoutSubject drops the Go name with which a comment starts: "Pool is the node's pool." becomes "The node's pool."
func withoutSubject(comment string) string {
	rest := subject.ReplaceAllString(comment, "")
	if rest == "" {
		return ""
	}
	return strings.ToUpper(rest[:1]) + rest[1:]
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
