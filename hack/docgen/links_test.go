package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor  = regexp.MustCompile(`[^\pL\pN _-]`)
	markdownLink = regexp.MustCompile(`\]\(([^):\s]+)\)`)
	// mention is how comments, messages and alerts name a page: by its path from the root.
	mention    = regexp.MustCompile(`\b(?:docs|test)/[\w/-]+\.md(?:#[\w-]+)?`)
	shellBlock = regexp.MustCompile("(?ms)^```sh$.*?^```$")
	comment    = regexp.MustCompile(`(?m)(^|\s)#.*$`)
)

var checkout = os.DirFS("../..")

func TestLinksInMarkdownResolve(t *testing.T) {
	for name, text := range files(t, ".md") {
		for _, link := range markdownLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path.Join(path.Dir(name), link[1])
			if strings.HasPrefix(link[1], "#") {
				target = name + link[1]
			}
			if !resolves(target) {
				t.Errorf("%s links to %s, which does not exist", name, link[1])
			}
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	for name, text := range files(t, ".go", ".yaml", ".tmpl", ".tpl", ".sh", ".txtar") {
		for _, target := range mention.FindAllString(text, -1) {
			if !resolves(target) {
				t.Errorf("%s names %s, which does not exist", name, target)
			}
		}
	}
}

// An interactive zsh takes a pasted comment for a command, or for arguments.
func TestShellBlocksHaveNoComments(t *testing.T) {
	for name, text := range files(t, ".md") {
		for _, block := range shellBlock.FindAllString(text, -1) {
			if found := comment.FindString(block); found != "" {
				t.Errorf("%s has a comment in a shell block: %s", name, strings.TrimSpace(found))
			}
		}
	}
}

// resolves says whether the file exists, and has the anchor if the target names one: as a heading, or in HTML.
func resolves(target string) bool {
	name, anchor, _ := strings.Cut(target, "#")
	if anchor == "" {
		_, err := fs.Stat(checkout, name)
		return err == nil
	}
	page, err := fs.ReadFile(checkout, name)
	headings := heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(string(page), ""), -1)
	return strings.Contains(string(page), `<a id="`+anchor+`">`) || err == nil && slices.ContainsFunc(headings, func(match []string) bool {
		return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
	})
}

// files returns the text of the checkout's files that have one of the extensions, by their paths.
func files(t *testing.T, extensions ...string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, name):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, path.Ext(name)):
			text, err := fs.ReadFile(checkout, name)
			texts[name] = string(text)
			return err
		}
		return nil
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("found %d files: %v", len(texts), err)
	}
	return texts
}
