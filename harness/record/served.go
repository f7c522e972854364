package record

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Served lists the models that answered when one was asked for at an endpoint.
type Served struct {
	Request
	// Route and OtherRoutes are the endpoint's route names. A suite may
	// give it two, or rename it before a run is resumed.
	Route       string   `json:"route"`
	OtherRoutes []string `json:"other_routes,omitempty"`
	Served      []string `json:"served"`
}

// Routes returns all the endpoint's names.
func (s Served) Routes() []string { return append([]string{s.Route}, s.OtherRoutes...) }

// A Request is a model that a role asked for, and the [Call.Endpoint] at which it did.
type Request struct {
	Role     Role   `json:"role"`
	Model    string `json:"model"`
	Endpoint string `json:"endpoint"`
}

// servedModels holds its names in order.
type servedModels map[Request]struct{ routes, models []string }

func (s servedModels) add(call Call) {
	if call.ServedModel != "" {
		key := Request{call.Role, call.Model, call.Endpoint}
		names := s[key]
		names.routes, names.models = insertSorted(names.routes, call.Route), insertSorted(names.models, call.ServedModel)
		s[key] = names
	}
}

func insertSorted(sorted []string, name string) []string {
	if i, found := slices.BinarySearch(sorted, name); !found {
		return slices.Insert(sorted, i, name)
	}
	return sorted
}

func (s servedModels) toSortedList() []Served {
	all := []Served{}
	for request, names := range s {
		all = append(all, Served{request, names.routes[0], names.routes[1:], names.models})
	}
	slices.SortFunc(all, func(a, b Served) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Endpoint, b.Endpoint))
	})
	return all
}

// DescribeInstrumentProblem returns why the run's trials were not all measured alike, or "".
func (s *Summary) DescribeInstrumentProblem() string {
	for _, entry := range s.Served {
		if entry.Role != Subject && len(entry.Served) > 1 {
			return fmt.Sprintf("the %s %s was served by %s in one run; pin a model that does not change, and run or regrade again", entry.Role, entry.Model, strings.Join(entry.Served, " and "))
		}
	}
	return ""
}

// checkServedModels detects a gateway that serves different models under one name.
func (s *Summary) checkServedModels() {
	for _, entry := range s.Served {
		if len(entry.Served) > 1 {
			s.ServedJudgeChanged = s.ServedJudgeChanged || entry.Role == Judge
			s.addWarning("the served %s model changed during the run: %s on %s was served by %s",
				entry.Role, entry.Model, strings.Join(entry.Routes(), " and "), strings.Join(entry.Served, " and "))
		}
		for _, subject := range s.Served {
			if subject.Role != Subject || entry.Role == Subject {
				continue
			}
			if i := slices.IndexFunc(entry.Served, func(model string) bool { return slices.Contains(subject.Served, model) }); i >= 0 {
				s.addWarning("%s served both the subject and the %s", entry.Served[i], entry.Role)
			}
		}
	}
}
