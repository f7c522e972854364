package options

func (c config) hasConsole() bool { return c.console }
