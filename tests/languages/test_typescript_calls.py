"""Calls resolve by scope and type. Every case has a decoy with the same name, which must not be chosen."""

import textwrap

import pytest

CLASSES = """
export class Cat { speak() {} static make() { return new Cat() } }
export class Dog { speak() {} }
export function cat() { return new Cat() }
"""

TYPED = {
    "annotation": "function f(pet: Cat) { pet.speak() }",
    "optional": "function f(pet?: Cat | null) { pet?.speak() }",
    "non-null": "function f(pet?: Cat) { pet!.speak() }",
    "inferred result": "function f() { cat().speak() }",
    "static factory": "function f() { Cat.make().speak() }",
    "cast": "function f(pet: Dog) { (pet as unknown as Cat).speak() }",
    "angle cast": "function f(pet: any) { (<Cat>pet).speak() }",
    "satisfies": "function f() { (cat() satisfies object).speak() }",
    "alias": "type Pet<T> = T; function f(pet: Pet<Cat>) { pet.speak() }",
    "bound": "function f<T extends Cat>(pet: T) { pet.speak() }",
    "generic function": "function same<T>(x: T): T { return x }; function f() { same(cat()).speak() }",
    "generic class": "class Box<T> { constructor(public item: T) {} }; function f() { new Box(cat()).item.speak() }",
    "generic base": "class Box<T> { item!: T }; class Basket extends Box<Cat> {}; "
    "const f = (b: Basket) => b.item.speak()",
    "element": "function f(pets: Cat[]) { pets[0].speak() }",
    "loop": "function f(pets: ReadonlyArray<Cat>) { for (const pet of pets) pet.speak() }",
    "filtered": "function f(pets: Cat[]) { pets.filter(Boolean)[0].speak() }",
    "mapped": "function f(dogs: Dog[]) { dogs.map(() => cat()).forEach((pet) => pet.speak()) }",
    "pushed": "function f() { const pets = []; pets.push(cat()); pets[0].speak() }",
    "rest": "function f(...pets: Cat[]) { pets[1].speak() }",
    "tuple": "function f([, pet]: [Dog, Cat]) { pet.speak() }",
    "map": "function f(pets: Map<Dog, Cat>) { for (const [dog, pet] of pets) pet.speak() }",
    "record": "function f(pets: Record<string, Cat>, name: string) { pets[name].speak() }",
    "values": "function f(pets: { [name: string]: Cat }) { Object.values(pets).map((pet) => pet.speak()) }",
    "partial": "function f(home: Partial<{ pet: Cat }>) { home.pet?.speak() }",
    "lookup": "interface Home { pet: Cat; other: Dog }; function f(pet: Home['pet']) { pet.speak() }",
    "return type": "function f(pet: ReturnType<typeof cat>) { pet.speak() }",
    "destructured": "function f({ a: { pet } }: { a: { pet: Cat; dog: Dog } }) { pet.speak() }",
    "default": "function f({ pet = cat() }) { pet.speak() }",
    "await": "async function get() { return cat() }; async function f() { (await get()).speak() }",
    "await generic": "declare function get<T>(): Promise<T>; async function f() { const p = await get<Cat>(); "
    "p.speak() }",
    "then": "function f(later: Promise<Cat>) { later.then((pet) => pet.speak()) }",
    "all": "async function f(a: Promise<Dog>, b: Promise<Cat>) { const [, p] = await Promise.all([a, b]); p.speak() }",
    "generator": "function* all() { yield cat() }; function f() { for (const pet of all()) pet.speak() }",
    "instanceof": "function f(pet: Cat | Dog) { if (pet instanceof Cat) pet.speak() }",
    "early return": "function f(pet: Cat | Dog) { if (!(pet instanceof Cat)) return; pet.speak() }",
    "narrowed member": "function f(home: { pet: Dog }) { home.pet instanceof Cat && home.pet.speak() }",
    "predicate": "declare function isCat(x: unknown): x is Cat; const f = (p: Cat | Dog) => isCat(p) ? p.speak() : 0",
    "overload": "function get(): Dog; function get(n: number): Cat; function get(n?: any): any {}; "
    "const f = () => get(1).speak()",
    "rest tuple": "declare function get(...a: [1]): Dog; declare function get(...a: [1, 2]): Cat; "
    "const f = () => get(1, 2).speak()",
    "place in a rest tuple": "declare function on(...a: [(p: Dog) => void, (p: Cat) => void]): void; "
    "const f = () => on(() => {}, (p) => p.speak())",
    "inside a rest tuple": "function f(...pets: [dog: Dog, cat: Cat]) { pets[1].speak() }",
    "open rest tuple": "declare function get(...a: [1]): Dog; declare function get(...a: [1, 2?, ...3[]]): Cat; "
    "const f = () => get(1, 2, 3, 3).speak()",
    "call signature": "interface Maker { (): Cat }; function f(make: Maker) { make().speak() }",
    "constructor type": "function f(Kind: new () => Cat) { new Kind().speak() }",
    "callback": "function each(visit: (pet: Cat) => void) {}; function f() { each((pet) => pet.speak()) }",
    "callback in options": "function on(o: { run(p: Cat): void }) {}; function f() { on({ run: (p) => p.speak() }) }",
    "declared callback": "type Visit = (pet: Cat) => void; const f: Visit = (pet) => pet.speak()",
    "shadowed": "const pet = new Dog(); function f() { const pet = cat(); pet.speak() }",
    "block ended": "function f(pet: Cat) { { const pet = new Dog() } pet.speak() }",
    "hoisted function": "function f() { get().speak(); function get() { return cat() } }",
    "hoisted var": "const pet = new Dog(); function f() { if (1) { var pet = cat() } pet.speak() }",
    "used before declared": "function f() { setTimeout(() => pet.speak()); const pet = cat() }",
    "assigned later": "function f() { let pet; pet = cat(); pet.speak() }",
    "spread": "const base = { pet: cat() }; function f() { ({ ...base, age: 1 }).pet.speak() }",
    "getter": "class Home { get pet() { return cat() } }; function f() { new Home().pet.speak() }",
    "this type": "class A { me(): this { return this } }; class B extends A { pet = cat() }; "
    "const f = () => new B().me().pet.speak()",
    "namespace": "namespace A.B { export const pet = cat() }; function f() { A.B.pet.speak() }",
    "merged interface": "interface Home { age: 1 }; interface Home { pet: Cat }; const f = (h: Home) => h.pet.speak()",
    "variance": "interface Box<out T> { item: T }; function f(box: Box<Cat>) { box.item.speak() }",
}

UNTYPED = {
    "passed": "function f(pet) { pet.speak() }; f(cat())",
    "passed in options": "function f({ pet }) { pet.speak() }; f({ pet: cat() })",
    "field": "class Home { constructor(pet) { this.pet = pet } }; const f = () => new Home(cat()).pet.speak()",
    "constructor function": "function Home() { this.pet = cat() }; function f() { new Home().pet.speak() }",
    "filled map": "const pets = new Map(); pets.set(1, cat()); function f() { pets.get(1).speak() }",
    "call": "function f() { Cat.prototype.speak.call(null) }",
    "bind": "function f() { const pet = cat(); const say = pet.speak.bind(pet); say() }",
    "jsdoc parameter": "/** @param {Cat[]} pets */\nfunction f(pets) { pets[0].speak() }",
    "jsdoc result": "/** @returns {Promise<Cat>} */\nfunction get() {}\nasync function f() { (await get()).speak() }",
    "jsdoc import": "/** @typedef {import('./pets').Cat} Pet */\n/** @param {?Pet} pet */\nconst f "
    "= (pet) => pet.speak()",
}


@pytest.mark.parametrize(("suffix", "cases"), [("ts", TYPED), ("js", UNTYPED)])
def test_a_receiver_is_known_by_its_type(edges, suffix, cases):
    head = "import { Cat, Dog, cat } from './pets'\n"
    found = edges({"pets.ts": CLASSES} | {f"{name}.{suffix}": head + code for name, code in cases.items()})
    speaks = {edge for edge in found if edge.endswith(".speak")}
    assert speaks == {f"{name}.{suffix}::f -> pets.ts::Cat.speak" for name in cases}


@pytest.fixture
def within(edges):
    def within(name, code, kind="calls"):
        return {edge.replace(f"{name}::", "") for edge in edges({name: textwrap.dedent(code)}, kind)}

    return within


def test_a_union_reaches_each_side(within):
    code = "class A { m() {} }; class B { m() {} }; class C { m() {} }; function f(x: A | B) { x.m() }"
    assert within("a.ts", code) == {"f -> A.m", "f -> B.m"}


def test_locals_and_outside_things_do_not_reach_a_namesake(within):
    code = """
        function save() {}
        class Body { json() {} }
        function a(save: () => void) { save() }
        function b(all: any[]) { for (const save of all) save(); try {} catch (save) { save() } }
        function c(x: any, body: Body) { x.json(); (body as unknown as Response).json() }
    """
    assert within("a.ts", code) == set()


def test_this_and_super_follow_the_inheritance_order(within):
    code = """
        class A { constructor() {} one() {} two() {} static make() {} }
        class B extends A {
          #hidden = () => this.#again()
          #again() { return this.#hidden() }
          constructor(private readonly other: A) { super() }
          one() { super.one(); [1].forEach(() => this.two()) }
          three() { this.one(); this.other.one(); setTimeout(function () { this.two() }) }
          static build() { this.make() }
        }
    """
    assert within("a.ts", code) == {
        "B.#hidden -> B.#again",
        "B.#again -> B.#hidden",
        "B.constructor -> A.constructor",
        "B.one -> A.one",
        "B.one -> A.two",
        "B.three -> B.one",
        "B.three -> A.one",
        "B.build -> A.make",
    }


def test_implementations_override_their_interface(within):
    code = """
        interface Store { save(): void }
        class Disk implements Store { save() {} }
        class Cached extends Disk { save() {} }
        class Unrelated { save() {} }
        const memory: Store = { save() {} }
        function f(store: Store) { store.save() }
    """
    assert within("a.ts", code) == {"f -> Store.save"}
    overrides = {"Disk.save -> Store.save", "Cached.save -> Disk.save", "memory.save -> Store.save"}
    assert within("a.ts", code, "overrides") == overrides
    assert within("a.ts", code, "inherits") == {"Disk -> Store", "Cached -> Disk"}


def test_a_class_with_all_of_an_interfaces_methods_implements_it(within):
    code = """
        interface Store { load(id: string): void; save(): void }
        class Disk { load(id: string) {} save() {} }
        class Editor { save() {} }
    """
    assert within("a.ts", code, "overrides") == {"Disk.load -> Store.load", "Disk.save -> Store.save"}


def test_an_inherited_method_comes_before_an_interfaces(within):
    code = """
        interface Store { save(): void }
        class Base { save() {} }
        class Middle extends Base {}
        class Disk extends Middle implements Store {}
        const f = (disk: Disk) => disk.save()
    """
    assert within("a.ts", code) == {"f -> Base.save"}


def test_getters_decorators_and_tags_are_calls(within):
    code = """
        function logged(...x: any[]): any {}
        function sql(...x: any[]) {}
        @logged export class A {
          get size() { return sql`1` }
          @logged() run(@logged x: number) { return this.size }
        }
    """
    assert within("a.ts", code) == {"A -> logged", "A.run -> logged", "A.size -> sql", "A.run -> A.size"}


def test_a_component_is_called_by_its_element(within):
    code = """
        import { memo, useCallback, useRef } from "react"
        class Cat { speak() {} }
        function div() {}
        const Row = (props: { onPick: (cat: Cat) => void }) => <div title="R&D" />
        const Fast = memo(Row)
        const ui = { Panel() { return null } }
        function Page() {
          const pet = useRef<Cat>(null)
          const load = useCallback(() => pet.current.speak(), [])
          return <ui.Panel><Row onPick={(cat) => cat.speak()} /></ui.Panel>
        }
        const Other = () => <Fast />
    """
    assert within("a.tsx", code) == {"Page -> ui.Panel", "Page -> Row", "Page -> Cat.speak", "Other -> Row"}


def test_prototypes_make_classes(within):
    code = """
        var util = require("util")
        function Animal() { this.wake() }
        Animal.prototype.wake = function () {}
        Animal.prototype.eat = function () {}
        function Cat() { Animal.call(this) }
        util.inherits(Cat, Animal)
        Cat.prototype.eat = function () { this.wake() }
        function Dog() {}
        Dog.prototype = Object.create(Animal.prototype)
        function Fish() {}
        Fish.prototype = { swim: function () { this.eat() }, eat() {} }
        var app = {}
        app.start = function () { this.stop() }
        app.stop = function () {}
        function f() { new Cat().eat(); new Dog().wake(); new Fish().swim(); app.start() }
    """
    assert within("a.js", code) == {
        *("Animal -> Animal.wake", "Cat -> Animal", "Cat.eat -> Animal.wake", "Fish.swim -> Fish.eat"),
        *("f -> Cat", "f -> Cat.eat", "f -> Dog", "f -> Animal.wake", "f -> Fish", "f -> Fish.swim"),
        *("f -> app.start", "app.start -> app.stop"),
    }


def test_a_file_does_not_use_a_method_by_defining_it(edges):
    code = "function Cat() {}\nCat.prototype.eat = function () {}\nfunction stub() { Cat.prototype.eat = () => 1 }"
    found = edges({"a.js": code}, "references")
    assert {edge for edge in found if edge.endswith("Cat.eat")} == {"a.js::stub -> a.js::Cat.eat"}


def test_a_table_of_functions_reaches_them_all(within):
    code = "function a() {}; function b() {}; const table = { a, other: b }; const f = (k) => table[k]()"
    assert within("a.js", code) == {"f -> a", "f -> b"}


def test_namesakes_in_separate_callbacks_stay_apart(within):
    code = """
        run(() => { const helper = () => {}; function one() { helper() } })
        function helper() {}
        function two() { helper() }
    """
    assert within("a.ts", code) == {"one -> helper~2", "two -> helper"}


def test_types_that_grow_with_each_call_still_link(within):
    options = " | ".join(f"Step<[T, K{n}<T>]>" for n in range(8))
    kinds = "\n".join(f"interface K{n}<T> {{ item: T }}" for n in range(8))
    code = f"{kinds}\nclass Step<T> {{ next(): {options} {{}} end() {{}} }}\n"
    code += "const f = (step: Step<1>) => step" + ".next()" * 30 + ".end()"
    assert within("a.ts", code) == {"f -> Step.next", "f -> Step.end"}


def test_a_variable_that_is_read_before_it_is_assigned_from_itself_ends(edges):
    code = """
        class Row { rest(): Row { return this } }
        function draw(first: Row) {
          const start = first.rest()
          const peek = () => shown.rest()
          let shown = start
          while (peek()) { shown = shown.rest() }
        }"""
    assert "a.ts::draw.peek -> a.ts::Row.rest" in edges({"a.ts": code})
