//go:build other

package links

func OnOtherPlatform() {}
