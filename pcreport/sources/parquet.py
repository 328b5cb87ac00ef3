"""A Parquet file, or a folder of them as Spark and its kin write."""

import hashlib
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from pcreport.config.source import FileOptions
from pcreport.errors import InputError
from pcreport.sources.cells import Cells, is_numeric
from pcreport.sources.sliced import SlicedSource, Slices
from pcreport.sources.source import Kind
from pcreport.sources.table import PART_CELLS, file_sha256, no_rows, row_ranges

# A slice of a row group costs the decoding of all before it, so only a huge group is sliced.
MAX_GROUP_CELLS = 2**26
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
# Converting a period makes pandas tell Arrow of the type, which would otherwise read as integers.
pa.array(pd.array([], "period[M]"))


class ParquetSource(SlicedSource):
    def __init__(self, path: Path, options: FileOptions) -> None:
        self._path = path
        self._files = _files_in(path) if path.is_dir() else [path]
        try:
            files, keys = list(map(str, self._files)), _partition_keys(path, self._files)
            dataset = ds.dataset(files, pa.schema([]), "parquet")
            self._fragments = list(dataset.get_fragments())
            schemas = [fragment.physical_schema for fragment in self._fragments]
            for file, schema in zip(self._files, schemas, strict=True):
                if odd := sorted(set(schema.names) ^ set(schemas[0].names)):
                    raise InputError(
                        f"Column '{odd[0]}' is in only one of {self._files[0].name} and {file.name}. "
                        "Give every file in the folder the same columns."
                    )
            self._schema = schemas[0]
            if any(schema != schemas[0] for schema in schemas):
                self._schema = pa.unify_schemas(list(map(_decoded, schemas)), promote_options="permissive")
            # A folder's name is text, so that branch=007 keeps its zeros.
            if keys := [key for key in keys if key not in self._schema.names]:
                self._schema = pa.schema([*self._schema, *(pa.field(key, pa.string()) for key in keys)])
                hive = ds.partitioning(pa.schema(map(self._schema.field, keys)), flavor="hive")
                dataset = ds.dataset(files, self._schema, partitioning=hive, partition_base_dir=str(path))
                self._fragments = list(dataset.get_fragments())
        except (pa.ArrowException, OSError) as error:
            raise _damaged(path.name, error) from None
        self._stored_names = self._schema.names
        names = ["" if name.startswith("__index_level_") else name for name in self._stored_names]
        super().__init__(path.name, names, options)
        if not any(fragment.metadata.num_rows for fragment in self._fragments):
            raise no_rows(self.name)
        self.reading["format"] = f"Parquet, {len(self._files)} file(s)" if path.is_dir() else "Parquet"

    def _sha256(self) -> str:
        if not self._path.is_dir():
            return file_sha256(self._path)
        lines = (f"{file_sha256(file)}  {file.relative_to(self._path).as_posix()}\n" for file in self._files)
        return hashlib.sha256("".join(lines).encode()).hexdigest()

    def _stored_kind(self, position: int) -> Kind | None:
        type_ = self._schema.field(position).type
        if type_ in (pa.string(), pa.large_string(), pa.string_view()):
            return None
        return "number" if is_numeric(type_) else "category"

    def _slices(self, positions: list[int]) -> Slices:
        names = [self._stored_names[position] for position in positions]
        for fragment in self._fragments:
            groups, rows, every = [], 0, fragment.row_groups
            for group in every:
                groups.append(group.id)
                rows += group.num_rows
                if rows * max(len(names), 4) >= PART_CELLS or group is every[-1]:
                    subset = fragment.subset(row_group_ids=groups)
                    for start, stop in row_ranges(rows, len(names), MAX_GROUP_CELLS):
                        yield stop - start, partial(_read, subset, self._schema, names, start, stop)
                    groups, rows = [], 0


def _read(
    fragment: ds.ParquetFileFragment, schema: pa.Schema, names: list[str], start: int, stop: int
) -> Iterator[Cells]:
    scanner = fragment.scanner(
        schema=schema,
        columns=list(dict.fromkeys(names)),
        use_threads=False,
        batch_readahead=0,
        batch_size=2**17,
    )
    batches, seen = [], 0
    try:
        for batch in scanner.to_batches():
            if seen + len(batch) > start:
                batches.append(batch[max(0, start - seen) : stop - seen])
            if (seen := seen + len(batch)) >= stop:
                break
    except (pa.ArrowException, OSError) as error:
        raise _damaged(Path(fragment.path).name, error) from None
    table = pa.Table.from_batches(batches, scanner.projected_schema)
    columns = [table.column(name) for name in reversed(names)]
    # Each column is let go once converted, so the part is never held twice.
    return (columns.pop() for _ in names)


def _decoded(schema: pa.Schema) -> pa.Schema:
    return pa.schema(f.with_type(f.type.value_type) if pa.types.is_dictionary(f.type) else f for f in schema)


def _partition_keys(folder: Path, files: list[Path]) -> list[str]:
    names = (name for file in files for name in file.relative_to(folder).parts[:-1])
    return list(dict.fromkeys(name.partition("=")[0] for name in names if "=" in name))


def _files_in(folder: Path) -> list[Path]:
    for pattern, kind in _TABLE_LOGS.items():
        if any(folder.glob(pattern)):
            raise InputError(
                f"{folder.name} is a {kind} table, whose files include rows that were since replaced or "
                "deleted. Export its current version as plain Parquet."
            )

    def is_parquet(file: Path) -> bool:
        with file.open("rb") as opened:
            return opened.read(4) == b"PAR1" or bool({".parquet", ".parq", ".pq"} & set(file.suffixes))

    def natural_order(file: Path) -> list[str]:
        return [
            piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", file.as_posix())
        ]

    listed = map(Path, ds.dataset(folder, pa.schema([]), "parquet").files)
    if files := sorted(filter(is_parquet, listed), key=natural_order):
        return files
    raise InputError(f"{folder.name} is a folder with no Parquet file in it. Name the data file itself.")


def _damaged(name: str, error: Exception) -> InputError:
    return InputError(f"{name} can't be read as Parquet ({str(error).splitlines()[0]}). Export it again.")
