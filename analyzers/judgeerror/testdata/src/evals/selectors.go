package evals

import "log"

type rule struct {
	match func(task string) (bool, error)
	model string
}

type judgeRouter struct {
	rules    []rule
	selector func(task string) (string, error)
	cheap    string
}

func (r judgeRouter) route(task string) string {
	for _, rule := range r.rules {
		ok, err := rule.match(task)
		if err != nil { // want `when rule.match fails, the choice falls through to a default`
			continue
		}
		if ok {
			return rule.model
		}
	}
	return r.cheap
}

func (r judgeRouter) ask(task string) {
	model, err := r.selector(task)
	if err != nil { // want `when r.selector fails`
		log.Print(err)
		model = r.cheap
	}
	log.Print(model)
}

func selectModel(task string) (string, error) { return task, nil }

func modelOrDefault(task string) string {
	if model, err := selectModel(task); err == nil { // want `when selectModel fails`
		return model
	}
	return "cheap"
}

func (r judgeRouter) pickModel(task string) (string, error) {
	for _, rule := range r.rules {
		if ok, err := rule.match(task); err != nil {
			return "", err
		} else if ok {
			return rule.model, nil
		}
	}
	return r.cheap, nil
}

type modelRouter struct{}

type client struct{}

func (modelRouter) clientFor(role string) (*client, error) { return nil, nil }

func warmUp(router modelRouter) {
	if c, err := router.clientFor("planner"); err == nil {
		log.Print(c)
	}
}
