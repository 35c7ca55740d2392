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

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// fileLimits bound the memory for decoding one file, which grows with the number of values, not with their size.
type fileLimits struct {
	// weight is the memory as shootclient.JSONWeight estimates it.
	values, weight int
	advice         string
}

// These limits keep the reading of a dump under 2 GiB.
var dumpLimits = fileLimits{values: 8_000_000, weight: 768 << 20, advice: "save one shoot's namespace only"}

const (
	// maxKeptBytes is for all objects of a Store, each counted as its JSON and entryBytes.
	maxKeptBytes = 2 * MaxBytes
	entryBytes   = 600
)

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

func (s *Store) addFile(f file, data []byte, limits fileLimits) error {
	data, err := document.AsUTF8(data)
	if err != nil {
		return err
	}
	if err := limits.check(data); err != nil {
		return err
	}
	empty, err := s.addStream(f, data)
	if errors.Is(err, document.ErrTooLarge) {
		empty, err = s.addInPieces(f, data)
	}
	// Even with nothing to list, kubectl prints a List. An empty file is what a failed command leaves behind.
	switch {
	case err != nil || !empty:
		return err
	case !f.inTree:
		return errors.New("the file is empty; did the command that saved it fail?")
	}
	s.Notes = append(s.Notes, f.path+" is empty; did the command that saved it fail?")
	return nil
}

func (l fileLimits) check(data []byte) error {
	count := func(token string) int { return bytes.Count(data, []byte(token)) }
	if max(count("\n"), count(",")+count("{")+count("[")) > l.values {
		return fmt.Errorf("the file has more than the limit of %d million lines or values; %s", l.values/1_000_000, l.advice)
	}
	if shootclient.JSONWeight(data) > l.weight {
		return fmt.Errorf("the file would take more than the limit of %d MiB of memory; %s", l.weight>>20, l.advice)
	}
	return nil
}

func (s *Store) addInPieces(f file, data []byte) (empty bool, _ error) {
	empty = true
	for line, piece := range pieces(data) {
		nothing, err := s.addStream(f, piece)
		if errors.Is(err, document.ErrTooLarge) {
			return false, fmt.Errorf("line %d: %w; save it with kubectl get -o yaml or -o json", line, err)
		} else if err != nil {
			return false, fmt.Errorf("in the part that starts at line %d: %w", line, err)
		}
		empty = empty && nothing
	}
	return empty, nil
}

// addStream takes JSON or YAML documents, and reports whether there were none.
func (s *Store) addStream(f file, data []byte) (empty bool, _ error) {
	values, err := s.decode(data, MaxBytes)
	if errors.Is(err, document.ErrAliases) {
		return false, fmt.Errorf("%w, %w", err, errTooLarge)
	} else if err != nil {
		return false, err
	}
	empty = true
	for i, value := range values {
		if value == nil {
			continue
		}
		empty = false
		switch err := s.add(value, metav1.TypeMeta{}, Name(f.path)); {
		case f.inTree && errors.Is(err, errNoObject):
			s.Notes = append(s.Notes, fmt.Sprintf("%s: document %d is not a Kubernetes object, and is left out.", f.path, i+1))
		case err != nil && len(values) > 1:
			return false, fmt.Errorf("document %d: %w", i+1, err)
		case err != nil:
			return false, err
		}
	}
	return empty, nil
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
		// Hide errNoObject, for which the caller would skip the file. A List is always part of the dump, so a bad item in it is
		// an error.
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
	if s.reduce != nil {
		s.reduce(object)
	}
	e := &entry{kind: object.GroupVersionKind(), file: file, meta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName()}}
	if e.json, err = json.Marshal(object.Object); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	if s.keptBytes += len(e.json) + entryBytes; s.keptBytes > maxKeptBytes {
		return fmt.Errorf("the objects take more than the limit of %d MiB of memory; save one shoot's namespace only", maxKeptBytes>>20)
	}
	if e.kind == receiptKind {
		return s.addReceipt(e)
	}
	if err := checkKind(e.kind); err != nil {
		return fmt.Errorf("%s: %w", e, err)
	}
	if e.meta.Name == "" && !observe.Scheme.Recognizes(e.kind) {
		// Skip a nameless document of an unknown kind, such as a configuration or a kubeconfig that is stored beside the dump.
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

// checkKind refuses a misspelt kind. It would otherwise be accepted as an unknown kind, and its object would seem to be missing.
func checkKind(kind schema.GroupVersionKind) error {
	if observe.Scheme.Recognizes(kind) {
		return nil
	}
	if len(validation.IsDNS1035Label(strings.ToLower(kind.Kind))) > 0 {
		return fmt.Errorf("%q is not a valid kind", kind.Kind)
	}
	for known := range observe.Scheme.KnownTypes(kind.GroupVersion()) {
		if strings.EqualFold(known, kind.Kind) {
			return fmt.Errorf("the kind is spelt %s", known)
		}
	}
	return nil
}

// newTyped returns the Go type into which an object is decoded to validate it. Of the core kinds only Nodes have one, so a Secret
// whose data someone has redacted is accepted.
func newTyped(kind schema.GroupVersionKind) client.Object {
	if kind.Group != "" || kind.Kind == "Node" {
		if object, err := observe.Scheme.New(kind); err == nil {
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
			// The same object was saved in two API versions. Choose by the version's name, so that the order of files does not
			// matter.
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
