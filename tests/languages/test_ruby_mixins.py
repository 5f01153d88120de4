"""The order in which Ruby asks a class and its modules for a method."""

FILES = {
    "lib/mixins.rb": """
module Audit
  def save = super
end
module Retry
  def save = super
end
module Plain
  def save; end
  def load; end
end
""",
    "lib/order.rb": """
class Order
  prepend Audit
  include Plain
  prepend Retry
  def save = super
  def load; end
end
class Rush < Order
  def save = super
end
class Gift < Order; end
class Note
  include Audit
  def save; end
end
""",
    "lib/use.rb": """
def order = Order.new.save
def rush = Rush.new.save
def gift = Gift.new.save
def note = Note.new.save
def loaded = Order.new.load
""",
}


def test_a_prepended_module_goes_before_its_class(named_edges):
    assert {(source, target) for kind, source, target in named_edges if kind == "calls" and "." in target} == {
        ("order", "Retry.save"),
        ("Retry.save", "Audit.save"),
        ("Audit.save", "Order.save"),
        ("Order.save", "Plain.save"),
        ("rush", "Rush.save"),
        ("Rush.save", "Retry.save"),
        ("gift", "Retry.save"),
        ("note", "Note.save"),
        ("loaded", "Order.load"),
    }


def test_a_class_does_not_override_what_is_prepended_to_it(named_edges):
    overridden = {target for kind, source, target in named_edges if kind == "overrides" and source == "Order.save"}
    assert overridden == {"Plain.save"}
    assert ("inherits", "Order", "Audit") in named_edges
