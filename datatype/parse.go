package datatype

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode"
)

// defaultWord stands for a darray's default block length.
const defaultWord = "default"

// A ParseError says where [Parse] stopped, and why.
type ParseError struct {
	Line, Column int   // from 1; a column is a character
	Err          error // wraps ErrSyntax, or is a constructor's error
}

func (e *ParseError) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err)
}

// Unwrap returns e.Err.
func (e *ParseError) Unwrap() error { return e.Err }

// Parse returns the type that a text in the notation names. A type T is the
// name of a predefined type, or a call with the arguments in MPI's order:
//
//	dup(T)   contiguous(n, T)   resized(T, lb, extent)
//	vector(n, blocklen, stride, T)         hvector(n, blocklen, bytes, T)
//	indexed([blocklens], [displs], T)      hindexed([blocklens], [bytes], T)
//	indexed_block(blocklen, [displs], T)   hindexed_block(blocklen, [bytes], T)
//	struct([counts], [bytes], [T, ...])
//	subarray([sizes], [subsizes], [starts], c|fortran, T)
//	darray(size, rank, [gsizes], [block|cyclic|none, ...], [n|default, ...], [psizes], c|fortran, T)
//	value_index(T, T)   basic("name", size, align)   basic("name", size, align, kind)
//
// Letter case, white space, trailing commas and a byte order mark do not
// matter. A bare name gives the predefined type itself. Text beyond 256 MiB is
// [ErrTooLarge]; every other error is a [*ParseError].
func Parse(notation string) (*Type, error) {
	if len(notation) > maxEncoded {
		return nil, tooLarge("the notation")
	}
	var p parser
	p.s.Init(strings.NewReader(strings.TrimPrefix(notation, "\uFEFF")))
	p.s.Mode = scanner.ScanIdents | scanner.ScanStrings
	// Numbers are lexed as words, which keeps Go's octal and hex rules out.
	p.s.IsIdentRune = func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	p.s.Error = func(s *scanner.Scanner, msg string) { p.fail(s.Pos(), fmt.Errorf("%w: %s", ErrSyntax, msg)) }
	p.next()
	d := p.parseType(0)
	if p.tok != scanner.EOF {
		p.unexpected("the end of the text")
	}
	if p.err != nil {
		return nil, p.err
	}
	return d.typ(), nil
}

// A parser descends recursively. It keeps its first error and from then on
// sees only the end of the text, so that rules need not check after each step.
type parser struct {
	s      scanner.Scanner
	tok    rune
	err    error
	basics map[basic]*desc // so that equal basic(...) calls give one type
}

func (p *parser) next() {
	p.tok = ' '
	for p.err == nil && unicode.IsSpace(p.tok) {
		p.tok = p.s.Scan()
	}
	if p.err != nil {
		p.tok = scanner.EOF
	}
}

func (p *parser) fail(at scanner.Position, err error) {
	if p.err == nil {
		p.err = &ParseError{max(at.Line, 1), max(at.Column, 1), err}
	}
	p.tok = scanner.EOF
}

func (p *parser) unexpected(want string) {
	if p.err != nil {
		return
	}
	found := "the end of the text"
	if p.tok != scanner.EOF {
		found = fmt.Sprintf("%.40q", p.s.TokenText())
	}
	p.fail(p.s.Position, fmt.Errorf("%w: expected %s, found %s", ErrSyntax, want, found))
}

func (p *parser) accept(tok rune) bool {
	if p.tok != tok {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(tok rune) {
	if !p.accept(tok) {
		p.unexpected(strconv.Quote(string(tok)))
	}
}

// word returns the current token in lower case, or "" if it is not a word.
func (p *parser) word() string {
	if p.tok != scanner.Ident {
		return ""
	}
	return strings.ToLower(p.s.TokenText())
}

// choice reads one of words and returns its index.
func (p *parser) choice(words []string) int {
	i := slices.Index(words, p.word())
	if i < 0 {
		p.unexpected("one of " + strings.Join(words, ", "))
	}
	p.next()
	return i
}

func (p *parser) number() int {
	at, sign := p.s.Position, ""
	if p.accept('-') {
		sign = "-"
	} else {
		p.accept('+')
	}
	text := sign + p.word()
	n, err := strconv.Atoi(text)
	if errors.Is(err, strconv.ErrRange) {
		p.fail(at, fmt.Errorf("%w: the number %.40s", ErrOverflow, text))
	} else if err != nil {
		p.unexpected("a whole number")
	}
	p.next()
	return n
}

func (p *parser) value(param param) int {
	switch {
	case param == paramOrder:
		return p.choice(orderWords)
	case param == paramDists:
		return p.choice(distributionWords)
	case param == paramDargs && p.word() == defaultWord:
		p.next()
		return 0
	}
	return p.number()
}

// list reads a bracketed list of items, of length want unless that is
// negative, and returns its length.
func (p *parser) list(want int, item func()) int {
	at, n := p.s.Position, 0
	p.expect('[')
	for p.err == nil && !p.accept(']') {
		item()
		n++
		if p.tok != ']' && !p.accept(',') {
			p.unexpected(`"," or "]"`)
		}
	}
	if want >= 0 && n != want {
		p.fail(at, fmt.Errorf("%w: this list has length %d, the one before it %d", ErrArgument, n, want))
	}
	return n
}

// parseType reads a type that lies inside depth calls.
func (p *parser) parseType(depth int) *desc {
	at, word := p.s.Position, p.word()
	if d := byName[word]; d != nil {
		p.next()
		return d
	}
	by := ByBasic
	for int(by) < len(constructors) && by.String() != word {
		by++
	}
	if int(by) == len(constructors) {
		p.unexpected("a predefined type or a constructor")
		return nil
	}
	// A pair and its basic types are calls, but no levels. Constructors apply
	// the exact limit.
	if depth > maxDepth+1 {
		p.fail(at, tooDeep(word, depth+1))
		return nil
	}
	p.next()
	p.expect('(')
	if by == ByBasic {
		return p.parseBasic(at)
	}
	a := p.arguments(by, depth+1)
	p.accept(',')
	if p.expect(')'); p.err != nil {
		return nil
	}
	t, err := rebuild(a)
	if err != nil {
		p.fail(at, err)
	}
	return t.desc()
}

func (p *parser) arguments(by Constructor, depth int) arguments {
	a := arguments{by: by}
	nums, listLen := 0, -1
	member := func() { a.members = append(a.members, p.parseType(depth)) }
	for i, param := range constructors[by].params {
		if i > 0 {
			p.expect(',')
		}
		switch param {
		case paramInt, paramOrder:
			a.nums[nums] = p.value(param)
			nums++
		case paramInts, paramDists, paramDargs:
			listLen = p.list(listLen, func() { a.ints = append(a.ints, p.value(param)) })
		case paramOld:
			a.old = p.parseType(depth)
		case paramMember:
			member()
		case paramMembers:
			p.list(listLen, member)
		}
	}
	return a
}

// parseBasic reads what follows "basic(".
func (p *parser) parseBasic(at scanner.Position) *desc {
	name, err := strconv.Unquote(p.s.TokenText())
	if p.tok != scanner.String || err != nil {
		p.unexpected("a name in double quotes")
	}
	p.next()
	b := basic{name: name, storage: storage{kind: KindOpaque}}
	p.expect(',')
	b.size = p.number()
	p.expect(',')
	b.align = p.number()
	if p.accept(',') && p.tok != ')' {
		b.kind = KindByte + Kind(p.choice(kindWords[KindByte:]))
		p.accept(',')
	}
	if p.expect(')'); p.err != nil {
		return nil
	}
	if p.basics == nil {
		p.basics = make(map[basic]*desc)
	}
	if p.basics[b] == nil {
		t, err := basicOf(b.name, b.storage)
		if err != nil {
			p.fail(at, err)
		}
		p.basics[b] = t.desc()
	}
	return p.basics[b]
}

// rebuild makes a type from arguments that were parsed or unmarshalled. It
// runs no attribute callbacks.
func rebuild(a arguments) (*Type, error) {
	if a.by == ByValueIndex {
		return ValueIndex(a.members[0].typ(), a.members[1].typ())
	}
	return build(a)
}
