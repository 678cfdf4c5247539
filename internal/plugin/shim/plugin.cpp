// The LLVM plugin: a machine pass that hands each function to rwc and applies the
// edits that come back. It decides nothing. ../protocol.go describes the messages.
#include "connection.h"
#include "describe.h"
#include "edit.h"

#include "llvm-c/Core.h"
#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"
#include <mutex>

using namespace llvm;

namespace {

// This comes first: nothing else of LLVM's may be touched in another release.
const bool ReleaseChecked = [] {
  unsigned Major, Minor, Patch;
  LLVMGetVersion(&Major, &Minor, &Patch);
  if (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR) {
    fprintf(stderr, "rwc: error: the plugin is for LLVM %d.%d, and this is LLVM %u.%u\n", LLVM_VERSION_MAJOR,
            LLVM_VERSION_MINOR, Major, Minor);
    _exit(1);
  }
  return true;
}();

cl::list<std::string> Rules("rwc-rules", cl::desc("Apply these rules instead of the shipped ones"),
                            cl::value_desc("file or folder"));
cl::list<std::string> Flags("rwc-flag", cl::desc("Give rwc this flag"), cl::value_desc("flag"));
cl::opt<unsigned> Timeout("rwc-timeout", cl::desc("How long rwc may take over one function; 0 is for ever"),
                          cl::value_desc("seconds"), cl::init(60));

// One rwc serves the process, whose threads may each have a pipeline. It starts while the compiler reads its input.
std::mutex Lock;
rwc::Connection Server;
bool Greeted = false, Reported = false;

void greet(const TargetMachine &TM) {
  std::lock_guard Guard(Lock);
  if (std::exchange(Greeted, true))
    return;
  std::vector<std::string> Arguments{RWC_PLUGIN_ID};
  append_range(Arguments, Flags);
  Arguments.push_back("--");
  append_range(Arguments, Rules);
  Server.configure(Arguments, Timeout);
  const MCRegisterInfo &Regs = *TM.getMCRegisterInfo();
  Server.queueFields({RWC_PLUGIN_ID, utostr(TM.getMCInstrInfo()->getNumOpcodes()), utostr(Regs.getNumRegs()),
                      utostr(Regs.getNumSubRegIndices()), utostr(Regs.getNumRegClasses()), TM.getTargetTriple().str(),
                      TM.getTargetCPU().str(), TM.getTargetFeatureString().str()});
  Server.flush();
}

// A SentFunction waits for its edits.
struct SentFunction {
  rwc::Numbering Numbers;
  size_t Ticket;
};
using SentFunctions = DenseMap<const MachineFunction *, SentFunction>;

template <typename Self, typename Kind = MachineFunctionPass> struct PassOf : Kind {
  static inline char ID = 0;
  PassOf() : Kind(ID) {}
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    Kind::getAnalysisUsage(Usage);
  }
};

struct Send : PassOf<Send> {
  SentFunctions &Pending;
  std::string Body;

  Send(SentFunctions &Pending) : Pending(Pending) {}
  StringRef getPassName() const override { return "Hand the function to rwc"; }

  bool runOnMachineFunction(MachineFunction &MF) override {
    if (skipFunction(MF.getFunction()))
      return false;
    SentFunction &Sent = Pending[&MF];
    rwc::BodyWriter(MF, Sent.Numbers, Body).write();
    std::lock_guard Guard(Lock);
    Sent.Ticket = Server.ask(rwc::describeHead(MF), Body);
    return false;
  }
};

// A module pass makes every function come this far before any goes on. LLVM then
// selects the next function while rwc rewrites the last, instead of waiting.
struct Split : PassOf<Split, ModulePass> {
  StringRef getPassName() const override { return "Let rwc work beside instruction selection"; }
  bool runOnModule(Module &) override { return false; }
};

// The rules belong before si-shrink-instructions, but a pass can only be put after
// another. The one before is the dead-mi-elimination that follows si-fold-operands.
thread_local bool FollowsFolding = false;
thread_local PassManagerBase *Pipeline;

struct Marker : PassOf<Marker> {
  Marker() { FollowsFolding = true; }
  bool runOnMachineFunction(MachineFunction &) override { return false; }
};

struct Rewrite : PassOf<Rewrite> {
  const bool IsActive = std::exchange(FollowsFolding, false);
  // Under -start-before and its like, LLVM may take the functions in another order.
  const bool IsSplit = IsActive && !TargetPassConfig::hasLimitedCodeGenPipeline();
  SentFunctions Pending;

  Rewrite() {
    if (IsActive)
      Pipeline->add(new Send(Pending));
    if (IsSplit) {
      Pipeline->add(new Split);
      // Callees must still be compiled before their callers.
      Pipeline->add(new DummyCGSCCPass);
    }
  }

  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    if (!IsActive)
      return PassOf::getAnalysisUsage(Usage);
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    // Selection leaves the floating-point options of its last function in the target.
    if (IsSplit)
      MF.getTarget().resetTargetOptions(MF.getFunction());
    if (!Pending.contains(&MF))
      return false;
    SentFunction Sent = std::move(Pending[&MF]);
    Pending.erase(&MF);
    std::lock_guard Guard(Lock);
    std::string Edits = Server.answer(Sent.Ticket);
    if (!Server.Failure.empty() && !std::exchange(Reported, true))
      MF.getFunction().getContext().emitError("rwc: " + Server.Failure);
    rwc::Editor{MF, Sent.Numbers, StringRef(Edits).bytes_begin(), StringRef(Edits).bytes_end()}.run();
    if (!Edits.empty() && (is_contained(Flags, "-validate") || is_contained(Flags, "--validate")))
      MF.verify(nullptr, "After rwc's rules", &errs());
    return !Edits.empty();
  }
};

RegisterPass<Marker> RegisterMarker("rwc-marker", "Find the place for rwc's rules");
RegisterPass<Rewrite> RegisterRewrite("rwc", "Apply rwc's rules");

RegisterTargetPassConfigCallback AddPasses([](TargetMachine &TM, PassManagerBase &PM, TargetPassConfig *Config) {
  if (!TM.getTargetTriple().isAMDGCN())
    return;
  // This lets rwc load its rules while LLVM works on the IR.
  greet(TM);
  Pipeline = &PM;
  const PassInfo *Folding = PassRegistry::getPassRegistry()->getPassInfo(StringRef("si-fold-operands"));
  Config->insertPass(Folding->getTypeInfo(), &Marker::ID);
  Config->insertPass(&DeadMachineInstructionElimID, &Rewrite::ID);
});

} // namespace

// With this, lld's --load-pass-plugin loads the file too, for code that is generated at link time.
extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rwc", RWC_PLUGIN_ID, [](PassBuilder &) {}};
}
