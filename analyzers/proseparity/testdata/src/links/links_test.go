package links

func (Runner) fake() {}
