"""The callers that a method has through another, which it stands in for."""

import pytest

SHAPES = {
    "shapes.py": """
        class Shape:
            def draw(self): pass
        class Dot(Shape):
            def draw(self): pass
        class Group(Shape):
            parts: list[Shape]
            def draw(self):
                super().draw()
                for part in self.parts:
                    part.draw()
        class Bold(Shape):
            def draw(self):
                super().draw()
                Shape.draw(self)
        """,
    "shapes.ts": """
        class Shape { draw() {} }
        class Dot extends Shape { draw() {} }
        class Group extends Shape { parts: Shape[] = []; draw() { this.parts.forEach((part) => part.draw()) } }
        class Bold extends Shape { draw() { super.draw() } }
        """,
    "shapes.go": """
        package shapes
        type Shape interface { draw() }
        type Dot struct{}
        func (d Dot) draw() {}
        type Group struct{ part Shape }
        func (g Group) draw() { g.part.draw() }
        """,
    "Shapes.java": """
        class Shape { void draw() {} }
        class Dot extends Shape { void draw() {} }
        class Group extends Shape { Shape part; void draw() { part.draw(); } }
        class Bold extends Shape { void draw() { super.draw(); } }
        """,
    "Shapes.cs": """
        class Shape { public virtual void draw() {} }
        class Dot : Shape { public override void draw() {} }
        class Group : Shape { Shape part; public override void draw() { part.draw(); } }
        class Bold : Shape { public override void draw() { base.draw(); } }
        """,
    "Shapes.kt": """
        open class Shape {
            open fun draw() {}
        }
        class Dot : Shape() {
            override fun draw() {}
        }
        class Group(val part: Shape) : Shape() {
            override fun draw() { part.draw() }
        }
        class Bold : Shape() {
            override fun draw() { super.draw() }
        }
        """,
    "Shapes.swift": """
        class Shape { func draw() {} }
        class Dot: Shape { override func draw() {} }
        class Group: Shape {
            var part: Shape
            override func draw() { part.draw() }
        }
        class Bold: Shape { override func draw() { super.draw() } }
        """,
    "src/lib.rs": """
        trait Shape { fn draw(&self); }
        struct Dot;
        impl Shape for Dot { fn draw(&self) {} }
        struct Group { part: Box<dyn Shape> }
        impl Shape for Group { fn draw(&self) { self.part.draw() } }
        """,
    "shapes.cpp": """
        struct Shape { virtual void draw() {} };
        struct Dot : Shape { void draw() override {} };
        struct Group : Shape { Shape* part; void draw() override { part->draw(); } };
        struct Bold : Shape { void draw() override { Shape::draw(); } };
        """,
    "shapes.php": """
        <?php
        class Shape { function draw() {} }
        class Dot extends Shape { function draw() {} }
        class Group extends Shape { private Shape $part; function draw() { $this->part->draw(); } }
        class Bold extends Shape { function draw() { parent::draw(); } }
        """,
    "shapes.rb": """
        class Shape
          def draw; end
        end
        class Dot < Shape
          def draw; end
        end
        class Group < Shape
          def draw
            Shape.new.draw
          end
        end
        class Bold < Shape
          def draw
            super
          end
        end
        """,
}


@pytest.mark.parametrize("path", SHAPES)
def test_a_wrapper_depends_on_its_siblings(ask, path):
    project = ask({path: SHAPES[path]})
    expected = [(f"{path}::Group.draw", "dispatch")]
    assert [(each.id, each.edge) for each in project.explore("Dot.draw").callers] == expected
    assert [(each.id, each.edge) for each in project.impact(["Dot.draw"], depth=1).dependents] == expected


def test_a_wrapper_stops_depending_on_them_when_it_only_calls_its_base(ask, edit):
    project = ask({"shapes.py": SHAPES["shapes.py"]})
    assert project.explore("Dot.draw").callers
    edit("shapes.py", "part.draw()", "Shape.draw(part)")
    assert project.explore("Dot.draw").callers == []


def test_an_override_that_calls_its_base_is_listed_as_both(ask):
    project = ask({"shapes.py": SHAPES["shapes.py"]})
    base, bold = project.explore("Shape.draw"), project.explore("Bold.draw")
    assert {each.id for each in base.callers} == {"shapes.py::Group.draw", "shapes.py::Bold.draw"}
    assert "Overridden by (3):" in base.render()
    assert [each.id for each in bold.callees] == ["shapes.py::Shape.draw"]
    assert [each.id for each in bold.uses if each.edge == "overrides"] == ["shapes.py::Shape.draw"]


JOINED = {
    "page.py": """
        class View:
            def size(self): pass
        class Box:
            def size(self): pass
        class Locked(Box): pass
        class Page(Locked, View): pass
        class Late:
            def size(self): pass
        class Other(Late, Box): pass
        def use(view: View):
            view.size()
        """,
    "page.rb": """
        class View
          def size; end
        end
        module Box
          def size; end
        end
        class Page < View
          include Box
        end
        def use
          View.new.size
        end
        """,
    "page.php": """
        <?php
        interface Sized { function size(); }
        trait Box { function size() {} }
        class Page implements Sized { use Box; }
        function run(Sized $sized) { $sized->size(); }
        """,
    "page.ts": """
        interface Named { name: string }
        interface Sized extends Named { size(): number }
        class Box { name = ""; size() { return 1 } }
        class Page extends Box implements Sized {}
        function use(sized: Sized) { return sized.size() }
        """,
    "Page.java": """
        interface Sized { int size(); }
        class Box { public int size() { return 1; } }
        class Page extends Box implements Sized {}
        class Use { int use(Sized sized) { return sized.size(); } }
        """,
    "Page.cs": """
        interface Sized { int size(); }
        class Box { public int size() { return 1; } }
        class Page : Box, Sized {}
        class Use { int use(Sized sized) { return sized.size(); } }
        """,
    "Page.kt": """
        interface Sized {
            fun size(): Int
        }
        open class Box {
            fun size() = 1
        }
        class Page : Sized, Box()
        fun use(sized: Sized) = sized.size()
        """,
    "Page.swift": """
        protocol Sized { func size() -> Int }
        class Box { func size() -> Int { 1 } }
        class Page: Box, Sized {}
        func use(sized: Sized) { sized.size() }
        """,
}

APART = {
    "page.py": """
        class View:
            def size(self): pass
        class Box:
            def size(self): pass
        class Page(View, Box): pass
        def use(view: View):
            view.size()
        """,
    "Page.java": """
        interface Sized { int size(); }
        class Box { public int size() { return 1; } }
        class Page extends Box implements Sized { public int size() { return 2; } }
        class Use { int use(Sized sized) { return sized.size(); } }
        """,
    "Both.java": """
        interface Sized { int size(); }
        interface Box { int size(); }
        interface Page extends Box, Sized {}
        class Use { int use(Sized sized) { return sized.size(); } }
        """,
    "page.cpp": """
        struct View { virtual int size() { return 1; } };
        struct Box { virtual int size() { return 2; } };
        struct Page : Box, View {};
        int use(View* view) { return view->size(); }
        """,
}


@pytest.mark.parametrize("path", JOINED)
def test_a_method_is_called_through_what_a_subclass_joins_it_to(ask, path):
    assert [each.edge for each in ask({path: JOINED[path]}).explore("Box.size").callers] == ["dispatch"]


@pytest.mark.parametrize("path", APART)
def test_but_not_where_the_subclass_would_run_another(ask, path):
    assert ask({path: APART[path]}).explore("Box.size").callers == []


def test_the_joining_class_may_come_and_go_in_another_file(ask):
    classes = "class View:\n    def size(self): pass\nclass Box:\n    def size(self): pass\nView().size()\n"
    page = "from classes import Box, View\nclass Page(Box, View): pass\n"
    assert ask({"classes.py": classes}).explore("Box.size").callers == []
    assert [each.id for each in ask({"page.py": page}).explore("Box.size").callers] == ["classes.py"]
    assert ask({"page.py": page.replace("(Box, View)", "(View, Box)")}).explore("Box.size").callers == []


def test_two_classes_may_each_come_before_the_other(ask):
    classes = "class A:\n    def size(self): pass\nclass B:\n    def size(self): pass\n"
    project = ask({"a.py": f"{classes}class P(A, B): pass\nclass Q(B, A): pass\ndef use(a: A):\n    a.size()\n"})
    assert [(each.id, each.edge) for each in project.explore("A.size").callers] == [("a.py::use", "calls")]
    assert [(each.id, each.edge) for each in project.explore("B.size").callers] == [("a.py::use", "dispatch")]
    assert {each.id for each in project.impact(["B.size"]).dependents} == {"a.py::use", "a.py::A.size"}


REPLACED = {
    "job.py": """
        class Job:
            limit = 1
            def run(self): return self.limit
        class Slow(Job): pass
        class Slower(Slow):
            limit = 9
        """,
    "alias.py": """
        class Job:
            def limit(self): return 1
            def run(self): return self.limit()
        class Slower(Job):
            limit = lambda self: 9
        """,
    "Job.kt": """
        interface Job {
            val limit: Int
            fun run() = limit
        }
        class Slower(override val limit: Int) : Job
        """,
    "Job.cs": """
        abstract class Job { public abstract int limit { get; } int run() => limit; }
        class Slower : Job { public override int limit => 9; }
        """,
    "src/lib.rs": """
        trait Job { const limit: u8; fn run() -> u8 { Self::limit } }
        struct Slower;
        impl Job for Slower { const limit: u8 = 9; }
        """,
    "job.ts": """
        class Job { limit = 1; run() { return this.limit } }
        class Slower extends Job { limit = 9 }
        """,
    "job.php": """
        <?php
        class Job { protected $limit = 1; function run() { return $this->limit; } }
        class Slower extends Job { protected $limit = 9; }
        """,
}


@pytest.mark.parametrize("path", REPLACED)
def test_a_field_is_used_by_what_uses_the_member_that_it_replaces(ask, path):
    name = "Slower.$limit" if path.endswith(".php") else "Slower.limit"
    dependents = ask({path: REPLACED[path]}).impact([name], depth=1).dependents
    assert [(each.id, each.edge) for each in dependents] == [(f"{path}::Job.run", "dispatch")]


def test_an_edit_of_such_a_field_reaches_them_but_a_question_about_its_class_does_not(ask, repo, edit):
    project = ask({"job.py": REPLACED["job.py"]})
    repo.commit()
    assert project.impact(["Slower"]).dependents == []
    edit("job.py", "limit = 9", "limit = 10")
    assert [each.id for each in project.impact(diff="HEAD").dependents] == ["job.py::Job.run"]


def test_a_field_of_java_only_hides_another(ask):
    code = "class Job { int limit; int run() { return limit; } }\nclass Slower extends Job { int limit; }"
    assert ask({"Job.java": code}).impact(["Slower.limit"]).dependents == []


def test_a_constructor_that_nothing_calls_is_reached_by_what_hands_its_class_on(ask):
    code = "import web\nclass Guard:\n    def __init__(self, app): pass\ndef start():\n    web.add(Guard)\n"
    dependents = ask({"app.py": code}).impact(["Guard.__init__"]).dependents
    assert [(each.id, each.edge) for each in dependents] == [("app.py::start", "implicit")]


def test_a_method_overrides_one_that_is_declared_in_one_part_and_defined_in_another(ask):
    swift = "protocol Job { func run() }\nextension Job { func run() {} }\nstruct Slow: Job { func run() {} }\n"
    project = ask(
        {
            "Job.swift": f"{swift}func use(job: Job) {{ job.run() }}\n",
            "task.h": "struct Task { virtual void run(); };\n",
            "task.cpp": '#include "task.h"\nvoid Task::run() {}\nvoid use(Task* task) { task->run(); }\n',
            "quick.cpp": '#include "task.h"\nstruct Quick : Task { void run() override {} };\n',
        }
    )
    assert [each.id for each in project.explore("Slow.run").callers] == ["Job.swift::use"]
    assert [each.id for each in project.explore("Quick.run").callers] == ["task.cpp::use"]
