"""Vue's options and props, and Pinia's stores, have members that are known."""

import pytest

from tenure.graph import open_graph
from tenure.repo.project import find_project

SERVICES = "export class Svc { load() {} }\nexport class Other { load() {} save() {} total() {} }\n"


@pytest.fixture
def uses(repo):
    """What each symbol of one file calls and refers to, without paths. A guess starts with `?`."""

    def uses(path, files):
        repo.write({"svc.ts": SERVICES, **files})
        found = {}
        with open_graph(find_project(repo.root)) as graph:
            assert graph.unread() == []
            for (kind, source, target, place, _, is_guess), _, _ in graph.all_edges(guesses=True):
                if place == path and kind != "imports":
                    name = "?" * is_guess + target.rpartition("::")[2]
                    found.setdefault(source.partition("::")[2], set()).add(name)
        return found

    return uses


OPTIONS = """{
  props: { svc: Svc, either: { type: [Svc, Other] }, title: String },
  data() { return { own: new Svc(), first: this.calc() } },
  computed: {
    total() { return this.calc() },
    made: () => new Svc(),
    short: (vm) => vm.total,
    both: { get() { return new Svc() }, set(value) { this.calc() } },
  },
  watch: { title() { this.calc() }, own: { handler: function () { this.save() } } },
  mounted() { this.save(); this.late = new Other() },
  methods: {
    calc() {},
    save() { return this.total },
    later: debounce(function () { this.calc() }, 10),
    ofProp() { this.svc.load() },
    ofEither() { this.either.load() },
    ofData() { this.own.load() },
    ofComputed() { this.made.load() },
    ofAccessor() { this.both.load() },
    ofAssigned() { this.late.load() },
    ofWrapped() { this.later() },
    inArrow() { [1].forEach(() => this.calc()) },
    inFunction() { setTimeout(function () { this.save() }) },
  },
}"""


def plain(name):
    return name.replace("default.", "").replace("methods.", "").replace("computed.", "").replace("watch.", "")


@pytest.mark.parametrize(
    ("path", "written"),
    [
        ("A.vue", "<script>%s export default %s</script>"),
        ("A.vue", "<script>%s export default defineComponent(%s)</script>"),
        ("A.vue", "<script>%s export default wrapped(%s)</script>"),
        ("a.js", "%s import { defineComponent } from 'vue'; export default defineComponent(%s)"),
        ("a.js", "%s import Vue from 'vue'; export default Vue.extend(%s)"),
        ("a.js", "%s import Vue from 'vue'; export default Vue.component('a', %s)"),
        ("a.js", "%s import Vue from 'vue'; export default new Vue(%s)"),
    ],
)
def test_this_has_the_members_of_every_section(uses, path, written):
    found = uses(path, {path: written % ("import { Svc, Other } from './svc';", OPTIONS)})
    found = {plain(source): set(map(plain, targets)) for source, targets in found.items()}
    expected = {
        "data": {"Svc", "calc"},
        "total": {"calc"},
        "short": {"total"},
        "title": {"calc"},
        "mounted": {"save", "Other"},
        "save": {"total"},
        "later": {"calc"},
        "ofProp": {"props", "Svc.load"},
        "ofEither": {"props", "Svc.load", "Other.load"},
        "ofData": {"data", "Svc.load"},
        "ofComputed": {"made", "Svc.load"},
        "ofAccessor": {"both", "Svc.load"},
        "ofAssigned": {"Other.load"},
        "ofWrapped": {"later"},
        "inArrow": {"calc"},
        "inFunction": {"?save", "?Other.save"},
    }
    assert {name: found.get(name) for name in expected} == expected


def test_a_watcher_is_no_member_and_what_is_injected_stays_a_guess(uses):
    source = """
        <script>
        import Base from './Base.vue'
        const shared = { lent() {} }
        export default {
          inject: ['total'],
          watch: { load() {} },
          computed: { borrowed: Base.computed.label },
          methods: { ...shared, a() { this.load() }, b() { this.total() }, c() { this.lent(); this.borrowed } },
        }
        </script>
    """
    found = uses("A.vue", {"A.vue": source, "Base.vue": "<script>export default { computed: { label() {} } }</script>"})
    assert all(name.startswith("?") for name in found["default.methods.a"])
    assert found["default.methods.b"] == {"?Other.total"}
    assert found["default.methods.c"] == {"shared.lent", "default.computed.label"}


def test_the_template_sees_the_instance(edges):
    source = """
        <template><p @click="save()">{{ total }} {{ svc.load() }} {{ watched() }} {{ $t('a') }}{{ go() }}</p></template>
        <script lang="ts">
        import { defineComponent, type PropType } from 'vue'
        import { Svc } from './svc'
        function t() {}
        export default defineComponent({
          props: { svc: { type: Object as PropType<Svc> } },
          setup(props) { function go() { props.svc.load() } return { go } },
          computed: { total() {} },
          watch: { watched() {} },
          methods: { save() {} },
        })
        </script>
    """
    assert edges({"svc.ts": SERVICES, "A.vue": source}) == {
        "A.vue::default -> A.vue::default.save",
        "A.vue::default -> A.vue::default.total",
        "A.vue::default -> A.vue::default.setup.go",
        "A.vue::default -> svc.ts::Svc.load",
        "A.vue::default.setup.go -> svc.ts::Svc.load",
    }


def test_the_options_of_another_library_are_a_plain_object(uses):
    source = """
        import { defineComponent } from 'other'
        export const A = defineComponent({ mounted() { this.calc() }, methods: { calc() {} } })
    """
    assert "A.mounted" not in uses("a.js", {"a.js": source})


@pytest.mark.parametrize(
    "declared",
    [
        "const props = defineProps<{ svc: Svc }>(); const use = () => props.svc.load()",
        "const props = defineProps<Props>(); const use = () => props.svc.load()",
        "const props = withDefaults(defineProps<Props>(), { svc: () => make() }); const use = () => props.svc.load()",
        "const { svc = make() } = defineProps<Props>(); const use = () => svc.load()",
        "const props = defineProps({ svc: Object as PropType<Svc> }); const use = () => props.svc.load()",
        "const props = defineProps({ svc: { type: Svc } }); const use = () => props.svc.load()",
        "const props = defineProps<Props>(); const { svc } = toRefs(props); const use = () => svc.value.load()",
    ],
)
def test_props_have_their_types_in_the_script_and_the_template(uses, declared):
    source = f"""
        <template><p @click="svc.load()">{{{{ $store.save() }}}}</p></template>
        <script setup lang="ts">
        import {{ Svc }} from './svc'
        import type {{ Props }} from './props'
        {declared}
        </script>
    """
    props = "import { Svc } from './svc'; export interface Props { svc: Svc }"
    found = uses("A.vue", {"A.vue": source, "props.ts": props})
    for user in ("use", "default"):
        assert {name for name in found[user] if name.endswith((".load", ".save"))} == {"Svc.load"}


def test_a_variable_of_the_script_hides_a_prop(edges):
    source = """
        <template>{{ svc.load() }}</template>
        <script setup lang="ts">
        import { Svc, Other } from './svc'
        defineProps<{ svc: Svc }>()
        let svc: Other
        </script>
    """
    assert edges({"svc.ts": SERVICES, "A.vue": source}) == {"A.vue::default -> svc.ts::Other.load"}


STORE = """
  state: () => ({ svc: new Svc() }),
  getters: { made: (state) => state.svc, total() { return this.made } },
  actions: { save() {}, logout() { this.save(); this.svc.load() } },
"""
STORE_USER = """
<template>{{ made.load() }}</template>
<script setup>
import { storeToRefs } from 'pinia'
import { useUser } from './store'
const user = useUser()
const { save } = user
const { made } = storeToRefs(user)
const held = () => user.save()
const chained = () => useUser().logout()
const taken = () => save()
const getter = () => user.made.load()
const ref = () => made.value.load()
</script>
"""


@pytest.mark.parametrize(
    "written",
    [
        "import { defineStore } from 'pinia'; export const useUser = defineStore('user', { %s })",
        "import { defineStore } from 'pinia'; export const useUser = defineStore({ id: 'user', %s })",
        "export const useUser = defineStore('user', { %s })",
    ],
)
def test_a_store_has_its_state_getters_and_actions(uses, written):
    files = {"store.js": "import { Svc } from './svc'\n" + written % STORE, "A.vue": STORE_USER}
    inside, outside = uses("store.js", files), uses("A.vue", files)
    assert inside["useUser.made"] == {"useUser.state"}
    assert inside["useUser.total"] == {"useUser.made"}
    assert inside["useUser.logout"] == {"useUser.save", "useUser.state", "Svc.load"}
    assert outside["held"] == {"user", "useUser.save"}
    assert outside["chained"] == {"useUser", "useUser.logout"}
    assert outside["taken"] == {"save", "useUser.save"}
    assert outside["getter"] == {"user", "useUser.made", "Svc.load"}
    assert outside["ref"] == outside["default"] == {"made", "Svc.load"}
    assert "useUser.made" in outside[""]


def test_a_store_that_a_function_sets_up_may_have_options_after_it(uses):
    store = "export const useUser = defineStore('user', () => { function save() {} return { save } }, { persist: 1 })"
    found = uses("a.js", {"store.js": store, "a.js": "import { useUser } from './store'; useUser().save()"})
    assert found[""] == {"useUser", "useUser.save"}


def test_an_edit_of_a_store_reaches_its_users(uses):
    store = "import { Svc, Other } from './svc'\nexport const useUser = defineStore('user', { %s })"
    assert "Svc.load" in uses("A.vue", {"store.js": store % STORE, "A.vue": STORE_USER})["ref"]
    assert uses("A.vue", {"store.js": store % STORE.replace("Svc", "Other")})["ref"] == {"made", "Other.load"}
