from sentivar_spark.cli import main

main(prog_name="sentivar")
