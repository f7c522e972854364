//go:build other

package snapshots

func (p *platform) round() { p.rounded &^= 7 }
