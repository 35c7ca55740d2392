package dump

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/document"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

// maxValues bounds the memory that decoding takes, which follows the number of values and not their size.
const maxValues = 8_000_000

var errNoObject = errors.New("this is not a Kubernetes object; save objects with kubectl get -o yaml or -o json")

// entry is one saved object.
type entry struct {
	kind schema.GroupVersionKind
	meta metav1.ObjectMeta
	json []byte
	file string
}

func (e *entry) String() string {
	return fmt.Sprintf("%s %q", e.kind.Kind, strings.TrimPrefix(e.meta.Namespace+"/"+e.meta.Name, "/"))
}

func (s *Store) addFile(f file, data []byte) error {
	count := func(token string) int { return bytes.Count(data, []byte(token)) }
	if max(count("\n"), count(",")+count("{")+count("[")) > maxValues {
		return fmt.Errorf("the file has more than the limit of %d million lines or values; save one shoot's namespace only", maxValues/1_000_000)
	}
	values, err := document.Decode(data, MaxBytes)
	if errors.Is(err, document.ErrAliases) {
		return fmt.Errorf("%w, %w", err, errTooLarge)
	} else if err != nil {
		return err
	}
	empty := true
	for i, value := range values {
		if value == nil {
			continue
		}
		empty = false
		switch err := s.add(value, metav1.TypeMeta{}, Name(f.path)); {
		case f.inTree && errors.Is(err, errNoObject):
			s.Notes = append(s.Notes, fmt.Sprintf("%s: document %d is not a Kubernetes object, and is left out.", f.path, i+1))
		case err != nil && len(values) > 1:
			return fmt.Errorf("document %d: %w", i+1, err)
		case err != nil:
			return err
		}
	}
	// Even with nothing to list, kubectl prints a List. An empty file is what a failed command leaves behind.
	if empty && !f.inTree {
		return errors.New("the file is empty; did the command that saved it fail?")
	} else if empty {
		s.Notes = append(s.Notes, f.path+" is empty; did the command that saved it fail?")
	}
	return nil
}

// add takes an object or a list. The items of a typed list, as an API server sends it, have their type from the list.
func (s *Store) add(value any, implied metav1.TypeMeta, file string) error {
	if items, isArray := value.([]any); isArray {
		return s.addItems(items, implied, file)
	}
	fields, isMap := value.(map[string]any)
	if !isMap {
		return errNoObject
	}
	object := &unstructured.Unstructured{Object: fields}
	apiVersion, kind := cmp.Or(object.GetAPIVersion(), implied.APIVersion), cmp.Or(object.GetKind(), implied.Kind)
	itemKind, isList := strings.CutSuffix(kind, "List")
	_, hasItems := fields["items"]
	switch {
	case hasItems && object.GetName() == "" && !isList:
		return errors.New(`the file is cut off: it has items, but not the "kind: List" that kubectl prints last; save it again`)
	case isList && object.GetName() == "":
		return s.addList(object, itemKind, file)
	case apiVersion == "" && kind == "" && object.GetName() == "":
		return errNoObject
	case apiVersion == "" || kind == "":
		return errors.New("an object lacks its apiVersion or its kind; is the file cut off?")
	}
	object.SetAPIVersion(apiVersion)
	object.SetKind(kind)
	return s.addObject(object, file)
}

func (s *Store) addList(list *unstructured.Unstructured, itemKind, file string) error {
	if list.GetContinue() != "" {
		return errors.New("the list is only one page of a longer one; save it again with kubectl get")
	}
	value, present := list.Object["items"]
	items, isArray := value.([]any)
	if !present || !isArray && value != nil {
		return errors.New("the list has no array of items")
	}
	var implied metav1.TypeMeta
	if itemKind != "" {
		implied = metav1.TypeMeta{APIVersion: list.GetAPIVersion(), Kind: itemKind}
	}
	err := s.addItems(items, implied, file)
	if errors.Is(err, errNoObject) {
		// A list of objects is part of the dump wherever it was found, so nothing in it may be passed over.
		return errors.New(err.Error())
	}
	return err
}

func (s *Store) addItems(items []any, implied metav1.TypeMeta, file string) error {
	for i, item := range items {
		if _, nested := item.([]any); nested {
			return fmt.Errorf("item %d: %w", i+1, errNoObject)
		}
		if err := s.add(item, implied, file); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *Store) addObject(object *unstructured.Unstructured, file string) (err error) {
	object.SetManagedFields(nil)
	e := &entry{kind: object.GroupVersionKind(), file: file, meta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName()}}
	if e.json, err = json.Marshal(object.Object); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	if e.kind == receiptKind {
		return s.addReceipt(e)
	}
	if err := checkKind(e.kind); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	if e.meta.Name == "" && !source.Scheme.Recognizes(e.kind) {
		// A configuration or a kubeconfig that lies beside the dump.
		if e.kind.Group == receiptKind.Group {
			s.Configurations++
		}
		return nil
	}
	if e.meta.Name == "" {
		return fmt.Errorf("a %s has no metadata.name; is the file cut off?", e.kind.Kind)
	}
	typed := newTyped(e.kind)
	if err := utiljson.Unmarshal(e.json, typed); err != nil {
		return fmt.Errorf("%s is malformed: %w", e, err)
	}
	e.meta.Labels, e.meta.ResourceVersion = typed.GetLabels(), typed.GetResourceVersion()
	return s.put(e)
}

// checkKind keeps a misspelt kind from passing for one that we do not know, whose object would then seem to be missing.
func checkKind(kind schema.GroupVersionKind) error {
	if source.Scheme.Recognizes(kind) {
		return nil
	}
	if len(validation.IsDNS1035Label(strings.ToLower(kind.Kind))) > 0 {
		return fmt.Errorf("%q is not a valid kind", kind.Kind)
	}
	for known := range source.Scheme.KnownTypes(kind.GroupVersion()) {
		if strings.EqualFold(known, kind.Kind) {
			return fmt.Errorf("the kind is spelt %s", known)
		}
	}
	return nil
}

// newTyped returns the type by which an object is checked. Of the core kinds only Nodes are read as a Go type, so a
// Secret whose data someone has blacked out is fine.
func newTyped(kind schema.GroupVersionKind) client.Object {
	if kind.Group != "" || kind.Kind == "Node" {
		if object, err := source.Scheme.New(kind); err == nil {
			if typed, ok := object.(client.Object); ok {
				return typed
			}
		}
	}
	return &metav1.PartialObjectMetadata{}
}

// put keeps the newer of two copies, so that the order of files does not matter.
func (s *Store) put(e *entry) error {
	groupKind, key := e.kind.GroupKind(), client.ObjectKey{Namespace: e.meta.Namespace, Name: e.meta.Name}
	if s.objects[groupKind] == nil {
		s.objects[groupKind] = map[client.ObjectKey]*entry{}
	}
	if old := s.objects[groupKind][key]; old != nil && !bytes.Equal(old.json, e.json) {
		order, err := resourceversion.CompareResourceVersion(e.meta.ResourceVersion, old.meta.ResourceVersion)
		if err == nil && order == 0 {
			// One object, saved in two versions of its API.
			order = strings.Compare(old.kind.Version, e.kind.Version)
		}
		if err != nil || order == 0 {
			return fmt.Errorf("%s differs from its copy in %s, and their resource versions do not say which is newer; remove one", e, old.file)
		}
		if order < 0 {
			return nil
		}
	}
	s.objects[groupKind][key] = e
	return nil
}
