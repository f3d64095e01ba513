package arrayfile

// This file reads and writes the Python literals that a .npy header is made of.

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxNesting bounds the recursion over a literal. A nested field takes two levels.
const maxNesting = 64

type literalKind int

const (
	stringLiteral literalKind = iota
	wordLiteral               // a number, True, False or None
	tupleLiteral
	listLiteral
	dictLiteral // its items are keys and values by turns
)

type literal struct {
	kind  literalKind
	text  string // of a string or a word
	items []literal
}

// brackets holds the opening and closing bracket of each kind that has items.
var brackets = map[literalKind]string{tupleLiteral: "()", listLiteral: "[]", dictLiteral: "{}"}

// parseLiteral reads text, which must be one literal and white space.
func parseLiteral(text string) (literal, error) {
	p := literalParser{rest: text}
	l, err := p.literal(0)
	if p.skipSpace(); err == nil && p.rest != "" {
		err = p.expected("the end of the header")
	}
	return l, err
}

type literalParser struct{ rest string }

func (p *literalParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t\r\n") }

func (p *literalParser) accept(token string) (ok bool) {
	p.skipSpace()
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *literalParser) expected(what string) error {
	if p.rest == "" {
		return fmt.Errorf("expected %s, found the end of the header", what)
	}
	return fmt.Errorf("expected %s, found %.20q", what, p.rest)
}

func (p *literalParser) literal(depth int) (literal, error) {
	if depth > maxNesting {
		return literal{}, fmt.Errorf("brackets are nested over %d deep", maxNesting)
	}
	for _, kind := range []literalKind{tupleLiteral, listLiteral, dictLiteral} {
		if p.accept(brackets[kind][:1]) {
			return p.items(kind, depth+1)
		}
	}
	// Python 2 writes u before a Unicode string.
	for _, opening := range []string{"'", `"`, "u'", `u"`} {
		if p.accept(opening) {
			return p.quoted(opening[len(opening)-1])
		}
	}
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool {
		return r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	})
	word := p.rest[:len(p.rest)-len(rest)]
	if word == "" {
		return literal{}, p.expected("a value")
	}
	p.rest = rest
	return literal{kind: wordLiteral, text: word}, nil
}

// items reads what follows an opening bracket.
func (p *literalParser) items(kind literalKind, depth int) (literal, error) {
	l, closing := literal{kind: kind}, brackets[kind][1:]
	for !p.accept(closing) {
		item, err := p.literal(depth)
		if err != nil {
			return literal{}, err
		}
		l.items = append(l.items, item)
		if kind == dictLiteral && len(l.items)%2 == 1 {
			if !p.accept(":") {
				return literal{}, p.expected(`":"`)
			}
		} else if !p.accept(",") && !strings.HasPrefix(p.rest, closing) {
			return literal{}, p.expected(fmt.Sprintf(`"," or %q`, closing))
		}
	}
	if kind == dictLiteral && len(l.items)%2 == 1 {
		return literal{}, fmt.Errorf("the key %.40s has no value", l.items[len(l.items)-1])
	}
	return l, nil
}

// quoted reads what follows an opening quote. The escapes that Python writes are
// also Go's, except that \xe9 is a character and not a byte.
func (p *literalParser) quoted(quote byte) (literal, error) {
	var text []byte
	for p.rest == "" || p.rest[0] != quote {
		r, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			return literal{}, p.expected("the rest of a string")
		}
		text, p.rest = utf8.AppendRune(text, r), rest
	}
	p.rest = p.rest[1:]
	return literal{kind: stringLiteral, text: string(text)}, nil
}

// String spells l as Python does, in printable ASCII.
func (l literal) String() string {
	switch l.kind {
	case wordLiteral:
		return l.text
	case stringLiteral:
		quoted := strconv.QuoteToASCII(l.text)
		return "'" + requote.Replace(quoted[1:len(quoted)-1]) + "'"
	}
	var b strings.Builder
	for i, item := range l.items {
		if l.kind == dictLiteral && i%2 == 1 {
			b.WriteString(": ")
		} else if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(item.String())
	}
	if l.kind == tupleLiteral && len(l.items) == 1 {
		b.WriteString(",")
	}
	return brackets[l.kind][:1] + b.String() + brackets[l.kind][1:]
}

// requote changes the inside of a string from double quotes to single ones.
var requote = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)

func stringOf(text string) literal { return literal{kind: stringLiteral, text: text} }

func tupleOf(items ...literal) literal { return literal{kind: tupleLiteral, items: items} }

// shapeOf returns the tuple of the given lengths.
func shapeOf[N int | int64](lengths ...N) literal {
	shape := tupleOf()
	for _, length := range lengths {
		shape.items = append(shape.items, literal{kind: wordLiteral, text: fmt.Sprint(length)})
	}
	return shape
}

// lengths reads l as a shape: a tuple of numbers that are not negative.
func (l literal) lengths() ([]int64, error) {
	lengths, ok := make([]int64, len(l.items)), l.kind == tupleLiteral
	for i, item := range l.items {
		n, err := strconv.ParseInt(strings.TrimSuffix(item.text, "L"), 10, 64) // Python 2 writes 2L
		lengths[i], ok = n, ok && item.kind == wordLiteral && err == nil && n >= 0
	}
	if !ok {
		return nil, fmt.Errorf("the shape %.80s is not a tuple of lengths", l)
	}
	return lengths, nil
}
