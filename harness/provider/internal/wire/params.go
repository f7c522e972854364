package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// An ExtensibleBody is a request body of either vendor's SDK.
type ExtensibleBody interface {
	json.Marshaler
	SetExtraFields(map[string]any)
}

// MergeParams adds a suite's params to body, without dropping what body already has
// under the same key, such as the judge's schema in output_config.
func MergeParams(body ExtensibleBody, params map[string]any) error {
	if len(params) == 0 {
		return nil
	}
	encoded, err := body.MarshalJSON()
	if err != nil {
		return err
	}
	var existing map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &existing); err != nil {
		return err
	}
	fields := make(map[string]any, len(params))
	for key, value := range params {
		override, err := json.Marshal(value)
		if err == nil {
			fields[key], err = mergeJSON(existing[key], override)
		}
		if err != nil {
			return fmt.Errorf("params.%s: %w", key, err)
		}
	}
	body.SetExtraFields(fields)
	return nil
}

// mergeJSON merges objects by key and concatenates arrays. Otherwise override
// wins. Untouched values keep their bytes, because a schema's key order decides
// whether the judge writes its reason before its score.
func mergeJSON(base, override json.RawMessage) (json.RawMessage, error) {
	var baseItems, overrideItems []json.RawMessage
	if json.Unmarshal(base, &baseItems) == nil && json.Unmarshal(override, &overrideItems) == nil && overrideItems != nil {
		return json.Marshal(append(baseItems, overrideItems...))
	}
	var merged, overrideMembers map[string]json.RawMessage
	if json.Unmarshal(base, &merged) != nil || json.Unmarshal(override, &overrideMembers) != nil || merged == nil || overrideMembers == nil {
		return override, nil
	}
	// Objects of different types, such as json_schema and json_object, have different keys.
	if overrideType := overrideMembers["type"]; overrideType != nil && !bytes.Equal(overrideType, merged["type"]) {
		return override, nil
	}
	for key, value := range overrideMembers {
		var err error
		merged[key], err = mergeJSON(merged[key], value)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(merged)
}
