package options

func judgeOf(c config) string { return c.judge }
