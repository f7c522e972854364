package configkeys

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/evalvet/evalvet/internal/lexicon"
	"github.com/evalvet/evalvet/internal/markdown"
	"github.com/evalvet/evalvet/internal/rule"
)

func measureDepth(n *node) (depth int) {
	for _, e := range n.entries {
		depth = max(depth, 1+measureDepth(e.value))
	}
	for _, item := range n.items {
		depth = max(depth, 1+measureDepth(item))
	}
	return depth
}

func parseSamples(t *testing.T, page string) []*sample {
	doc, err := markdown.New("README.md", []byte(page))
	require.NoError(t, err)
	return extractSamples(doc, nil)
}

func TestDeepNestingIsTruncated(t *testing.T) {
	nested := func(open, end string) string { return strings.Repeat(open, 100) + "{}" + strings.Repeat(end, 100) }
	for _, example := range []string{nested("{a: ", "}"), nested("[", "]")} {
		assert.Equal(t, 65, measureDepth(parseSamples(t, "```yaml\n"+example+"\n```")[0].root))
	}
	assert.Equal(t, 64, measureDepth(parseSamples(t, "| Key |\n|-|\n| `"+strings.Repeat("a.", 100)+"a` |")[0].root))
	for _, schema := range []string{nested(`{"properties": {"a": `, "}}"), nested(`{"properties": 1, "items": `, "}"), nested(`{"properties": 1, "additionalProperties": `, "}")} {
		samples, err := parseSchema(fstest.MapFS{"schema.json": {Data: []byte(schema)}}, "schema.json")
		require.NoError(t, err)
		assert.Equal(t, 65, measureDepth(samples[0].root))
	}
}

func TestOversizedExampleIsSkipped(t *testing.T) {
	assert.Empty(t, parseSamples(t, "```yaml\na: "+strings.Repeat("b", 1<<20)+"\n```"))
}

func TestUnreadableSchemaIsReported(t *testing.T) {
	files := fstest.MapFS{"schema.json": {Data: []byte(`{"properties": {`)}}
	samples, err := parseSchema(files, "schema.json")
	require.NoError(t, err)
	assert.Equal(t, rule.Position{File: "schema.json", Line: 1, Column: 1}, samples[0].parseFailure.Position)

	_, err = readSamples(&rule.Project{FS: files, JSONFiles: []string{"gone.json"}}, true, nil)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	samples, err = readSamples(&rule.Project{FS: files, JSONFiles: []string{"schema.json"}}, false, nil)
	require.NoError(t, err)
	assert.Empty(t, samples, "with no config, no file is a schema of it")
}

func TestOversizedSchemaIsReportedAsUnchecked(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 16 MiB")
	}
	files := fstest.MapFS{"schema.json": {Data: []byte(`{"properties": {}}` + strings.Repeat(" ", 16<<20))}}
	samples, err := parseSchema(files, "schema.json")
	require.NoError(t, err)
	assert.Equal(t, "this schema could not be checked: it is over the limit of 16 MiB", samples[0].parseFailure.Message)
}

func TestDirectoryNamedAsSchemaIsAnError(t *testing.T) {
	_, err := parseSchema(fstest.MapFS{"schema.json/inside": {}}, "schema.json")
	assert.Error(t, err)
}

func TestGenericAndCommentKeys(t *testing.T) {
	for key := range strings.FieldsSeq(`name id type kind version apiVersion description title metadata spec labels annotations namespace
		env args command path URL value key config enabled tags steps run image status data content port host`) {
		assert.True(t, isGenericKey(key), key)
	}
	for key := range strings.FieldsSeq("author authors license description comment note notes") {
		assert.True(t, lexicon.CommentKeys.Contains(key), key)
	}
}

func TestKubernetesObjectsAreSkipped(t *testing.T) {
	for kind := range strings.FieldsSeq("Pod Service ConfigMap Secret Namespace ServiceAccount PersistentVolumeClaim") {
		assert.Empty(t, parseSamples(t, "```yaml\napiVersion: v1\nkind: "+kind+"\n```"), kind)
	}
	assert.Len(t, parseSamples(t, "```yaml\napiVersion: apps/v1\n---\nkind: Pod\n```"), 2)
}
