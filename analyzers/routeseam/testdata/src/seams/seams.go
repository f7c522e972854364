package seams

import "route"

func direct(k route.Kind) bool   { return k == route.Local }
func wrapped(k route.Kind) bool  { return k == route.Local }
func inTable(k route.Kind) bool  { return k == route.Local }
func hidden(k route.Kind) bool   { return k == route.Local }
func Exported(k route.Kind) bool { return k == route.Local }
func plain(route.Kind) bool      { return true }
func Plain(route.Kind) bool      { return true }

func generic[T any](k route.Kind) bool { return k == route.Local }

func forgotten(k route.Kind) bool { return k == route.Local } // want `forgotten dispatches on route.Kind but is not in the registry`

type client struct{}

func (*client) url(k route.Kind) bool { return k == route.Local }
func (client) key(k route.Kind) bool  { return k == route.Local }

type other struct{}

func (other) url(k route.Kind) bool { return k == route.Local } // want `other.url dispatches`
