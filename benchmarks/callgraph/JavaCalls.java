// Prints what javac resolves each call in some source files to, as lines of tab-separated fields:
// the sort of call, its file, its line, the name that is written, and the file and the dotted name of its target.
// The last two are empty for a target from outside, and "?" where javac could not resolve the call.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.TypeKind;
import javax.tools.*;

public class JavaCalls extends TreePathScanner<Void, Void> {
    private final Trees trees;

    JavaCalls(Trees trees) {
        this.trees = trees;
    }

    /** Takes a file that lists the sources, and a class path. */
    public static void main(String[] args) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        // A missing dependency must not stop the attribution of all the rest.
        List<String> options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-cp", args[1]);
        var sources = files.getJavaFileObjectsFromStrings(Files.readAllLines(Path.of(args[0])));
        JavacTask task = (JavacTask) compiler.getTask(null, files, problem -> {}, options, null, sources);
        var units = task.parse();
        task.analyze();
        for (CompilationUnitTree unit : units) new JavaCalls(Trees.instance(task)).scan(unit, null);
    }

    @Override
    public Void visitMethodInvocation(MethodInvocationTree call, Void nothing) {
        Tree callee = call.getMethodSelect();
        print("call", callee, lastName(callee), element(callee));
        return super.visitMethodInvocation(call, nothing);
    }

    @Override
    public Void visitNewClass(NewClassTree creation, Void nothing) {
        Tree type = creation.getIdentifier();
        while (type instanceof ParameterizedTypeTree generic) type = generic.getType();
        print("new", type, lastName(type), element(type));
        return super.visitNewClass(creation, nothing);
    }

    @Override
    public Void visitMemberReference(MemberReferenceTree reference, Void nothing) {
        if (reference.getMode() == MemberReferenceTree.ReferenceMode.INVOKE) {
            print("reference", reference, reference.getName().toString(), trees.getElement(getCurrentPath()));
        }
        return super.visitMemberReference(reference, nothing);
    }

    private Element element(Tree child) {
        return trees.getElement(new TreePath(getCurrentPath(), child));
    }

    private static String lastName(Tree tree) {
        return tree instanceof MemberSelectTree member ? member.getIdentifier().toString() : tree.toString();
    }

    private void print(String sort, Tree place, String name, Element target) {
        CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
        long end = trees.getSourcePositions().getEndPosition(unit, place);
        if (end < 0 || name.equals("this") || name.equals("super")) return; // the compiler wrote it, or it has no name
        boolean isResolved = target != null && target.asType().getKind() != TypeKind.ERROR;
        TreePath home = isResolved ? trees.getPath(target) : null;
        String found = !isResolved ? "?\t?" : home == null ? "\t" : place(home);
        long line = unit.getLineMap().getLineNumber(end - 1);
        System.out.println(sort + "\t" + unit.getSourceFile().getName() + "\t" + line + "\t" + name + "\t" + found);
    }

    /** The file, and the names of the classes and members around a declaration. */
    private String place(TreePath declaration) {
        Deque<String> names = new ArrayDeque<>();
        for (TreePath path = declaration; path != null; path = path.getParentPath()) {
            Tree tree = path.getLeaf();
            if (tree instanceof ClassTree cls && !cls.getSimpleName().isEmpty()) names.push(cls.getSimpleName().toString());
            if (tree instanceof MethodTree method) names.push(method.getName().toString());
            if (tree instanceof VariableTree field && path.getParentPath().getLeaf() instanceof ClassTree) {
                names.push(field.getName().toString());
            }
        }
        return declaration.getCompilationUnit().getSourceFile().getName() + "\t" + String.join(".", names);
    }
}
