"""An override that hands the call to another object may run any of its siblings. One that calls its base cannot."""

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
