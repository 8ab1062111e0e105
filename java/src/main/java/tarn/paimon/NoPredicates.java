package tarn.paimon;

import org.apache.paimon.globalindex.GlobalIndexReader;
import org.apache.paimon.globalindex.GlobalIndexResult;
import org.apache.paimon.predicate.FieldRef;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A reader that answers no ordinary predicate, so that Paimon tests those on the rows. */
abstract class NoPredicates implements GlobalIndexReader {
    private static CompletableFuture<Optional<GlobalIndexResult>> unknown() {
        return CompletableFuture.completedFuture(Optional.empty());
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitIsNull(FieldRef field) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitIsNotNull(FieldRef field) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitEqual(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitNotEqual(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitLessThan(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitLessOrEqual(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitGreaterThan(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitGreaterOrEqual(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitStartsWith(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitEndsWith(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitContains(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitLike(FieldRef field, Object value) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitIn(FieldRef field, List<Object> values) {
        return unknown();
    }

    @Override
    public CompletableFuture<Optional<GlobalIndexResult>> visitNotIn(FieldRef field, List<Object> values) {
        return unknown();
    }
}
