"""Comparing saliency methods: running them over data sets, and the tables, plots and reports."""

from popout.datasets import (
    Dataset,
    Sample,
    consensus,
    filter_fixations,
    load_dataset,
    load_datasets,
    read_alpha,
    read_mask,
)
from popout.evaluation import plots
from popout.evaluation.job import Job
from popout.evaluation.report import save_report
from popout.evaluation.running import evaluate, evaluate_all
from popout.evaluation.tables import save_scores, save_table, table
from popout.scoring.measures.fixations import blurred, score_fixations
from popout.scoring.measures.mattes import score_matte
from popout.scoring.measures.objects import score
from popout.scoring.results import MethodResult, Results, load_results, save_results
from popout.scoring.rules import Rules
from popout.scoring.tally import Tally

__all__ = [
    "Dataset",
    "Job",
    "MethodResult",
    "Results",
    "Rules",
    "Sample",
    "Tally",
    "blurred",
    "consensus",
    "evaluate",
    "evaluate_all",
    "filter_fixations",
    "load_dataset",
    "load_datasets",
    "load_results",
    "plots",
    "read_alpha",
    "read_mask",
    "save_report",
    "save_results",
    "save_scores",
    "save_table",
    "score",
    "score_fixations",
    "score_matte",
    "table",
]
